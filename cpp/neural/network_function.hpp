#pragma once

#include "engine/expression.hpp"
#include "neural/memo.hpp"
#include "neural/network.hpp"

namespace bt::neural {

/// A network as expressions call it, with its results remembered. Outputs from 0 are the network's
/// own, and the one after them is the position of their class. A row that the network
/// cannot answer gives NaN, which the engine reports with the leaf that asked.
class NetworkFunction final : public Function {
 public:
  /// Gives the function that is already in use for this file, unless it or its weights have
  /// changed.
  static std::shared_ptr<const NetworkFunction> load(const std::filesystem::path& file,
                                                     const Selection& selection);

  NetworkFunction(const ModelFile& file, const Selection& selection);

  [[nodiscard]] const Network& network() const { return network_; }

  [[nodiscard]] double evaluate(const double* inputs, std::size_t output) const override;
  [[nodiscard]] std::unique_ptr<Prefetcher> new_prefetcher(const Program& program) const override;

  [[nodiscard]] bool gains_from_batches() const;
  /// What `evaluate` would give, if that takes no work.
  [[nodiscard]] std::optional<double> recall(const double* inputs, std::size_t output) const;
  /// Runs the network on many rows of inputs at once, and remembers the results.
  void prepare(const double* inputs, std::size_t rows) const;

 private:
  /// Remembers the rows, and returns the results of the last.
  std::vector<double> learn(const double* inputs, std::size_t rows) const;

  Network network_;
  mutable Memo memo_;
};

}  // namespace bt::neural
