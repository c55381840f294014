#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <vector>

namespace bt::neural {

/// A file that is no usable network, or a forward pass that the runtime refused.
class NetworkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An ONNX model seen as a function from a row of numbers to a row of numbers: its one input
/// tensor and its first output tensor, both flattened. Safe to run from several threads.
class Network {
 public:
  /// Loads the model and tries it, so that a bad one is refused before any tick needs it.
  explicit Network(const std::filesystem::path& file);
  ~Network();
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  Network(Network&&) = delete;
  Network& operator=(Network&&) = delete;

  [[nodiscard]] std::size_t input_count() const;
  [[nodiscard]] std::size_t output_count() const { return output_count_; }

  /// Whether the model takes many rows in one pass and answers each as it would alone.
  [[nodiscard]] bool takes_batches() const { return takes_batches_; }

  /// Maps `rows` rows of inputs to as many rows of outputs, in one pass if the model allows.
  [[nodiscard]] std::vector<double> run(const double* inputs, std::size_t rows) const;

 private:
  class Session;

  void try_out();

  std::unique_ptr<Session> session_;
  std::size_t output_count_ = 0;
  bool takes_batches_ = false;
};

}  // namespace bt::neural
