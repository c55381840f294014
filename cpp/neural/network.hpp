#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "neural/model_file.hpp"

namespace bt::neural {

/// Stands for a result that the network cannot give.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// A file that is no usable network, or a forward pass that the runtime refused.
class NetworkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Which part of a model is wanted.
struct Selection {
  /// The name of an output, or none for the first.
  std::optional<std::string> output;
  /// The labels that it can give, or none to look for them in the file.
  std::vector<std::string> labels;
};

/// The version of ONNX Runtime.
std::string runtime_version();

/// An ONNX model seen as a function from a row of numbers to a row of numbers: its one input
/// tensor and one of its outputs, both flattened. Safe to run from several threads.
class Network {
 public:
  /// What the output is, when it is used to classify. A text label is given as its position among
  /// `labels()`, and as NaN if it is none of them.
  enum class Output : std::uint8_t { Scores, IntegerLabel, TextLabel };

  /// Loads the model and tries it, so that a bad one is refused before any tick needs it.
  Network(const ModelFile& file, const Selection& selection);
  ~Network();
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  Network(Network&&) = delete;
  Network& operator=(Network&&) = delete;

  [[nodiscard]] std::size_t input_count() const;
  [[nodiscard]] std::size_t output_count() const { return output_count_; }
  [[nodiscard]] Output output() const;
  [[nodiscard]] const std::vector<std::string>& labels() const;

  /// The position of the class that a row of outputs stands for, or NaN. An integer label is its
  /// own position if the model lists no labels.
  [[nodiscard]] double class_of(const double* outputs) const;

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
