#include "neural/network.hpp"

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace bt::neural {
namespace {

constexpr std::size_t max_row_size = std::size_t{1} << 20U;

/// Sessions share ownership, since a blob may outlive the destructors of statics.
std::shared_ptr<Ort::Env> runtime() {
  static const auto environment = [] {
    auto made = std::make_shared<Ort::Env>(ORT_LOGGING_LEVEL_FATAL, "behavior_trees");
    made->DisableTelemetryEvents();
    return made;
  }();
  return environment;
}

/// A policy network runs in microseconds, so the caller's thread does it all. The highest level of
/// optimisation is left out because it picks kernels by the processor's vector width.
Ort::SessionOptions session_options() {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  options.SetGraphOptimizationLevel(ORT_ENABLE_EXTENDED);
  options.DisableCpuMemArena();
  options.DisableMemPattern();
  return options;
}

/// Calls `use` with a zero of the C++ type that holds a tensor's elements.
template <typename Use>
auto with_element_type(ONNXTensorElementDataType type, Use use) {
  switch (type) {
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT: return use(float{});
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE: return use(double{});
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32: return use(std::int32_t{});
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64: return use(std::int64_t{});
    default: throw NetworkError("its input and output must hold float, double, int32 or int64");
  }
}

template <typename Element>
Element to_element(double value) {
  constexpr auto lowest = static_cast<double>(std::numeric_limits<Element>::lowest());
  const bool fits = std::is_integral_v<Element>
                        ? value >= lowest && value < -lowest && value == std::trunc(value)
                        : std::abs(value) <= -lowest;
  if (!fits) throw NetworkError("an input does not fit the type of its input tensor");
  return static_cast<Element>(value);
}

bool same_bits(const std::vector<double>& left, const std::vector<double>& right) {
  return left.size() == right.size() &&
         std::memcmp(left.data(), right.data(), left.size() * sizeof(double)) == 0;
}

}  // namespace

class Network::Session {
 public:
  explicit Session(const std::filesystem::path& file)
      : session_(*runtime_, file.c_str(), session_options()) {
    if (session_.GetInputCount() != 1 || session_.GetOutputCount() == 0) {
      throw NetworkError("it must have one input tensor, and an output");
    }
    const Ort::TypeInfo input = session_.GetInputTypeInfo(0);
    if (input.GetONNXType() != ONNX_TYPE_TENSOR ||
        session_.GetOutputTypeInfo(0).GetONNXType() != ONNX_TYPE_TENSOR) {
      throw NetworkError("its input and its first output must be tensors");
    }
    const Ort::AllocatorWithDefaultOptions allocator;
    input_name_ = session_.GetInputNameAllocated(0, allocator).get();
    output_name_ = session_.GetOutputNameAllocated(0, allocator).get();
    input_type_ = input.GetTensorTypeAndShapeInfo().GetElementType();
    read_shape(input.GetTensorTypeAndShapeInfo().GetShape());
  }

  [[nodiscard]] std::size_t row_size() const { return row_size_; }
  [[nodiscard]] bool has_batch_dimension() const { return has_batch_dimension_; }

  /// One forward pass. Its output is appended to `outputs`.
  void run(const double* inputs, std::size_t rows, std::vector<double>& outputs) {
    std::vector<std::int64_t> shape = shape_;
    if (has_batch_dimension_) shape.front() = static_cast<std::int64_t>(rows);
    const Ort::Value output = with_element_type(input_type_, [&](auto zero) {
      std::vector<decltype(zero)> data(rows * row_size_);
      std::transform(inputs, inputs + data.size(), data.begin(), to_element<decltype(zero)>);
      return run(
          Ort::Value::CreateTensor(memory_, data.data(), data.size(), shape.data(), shape.size()));
    });
    const auto tensor = output.GetTensorTypeAndShapeInfo();
    if (tensor.GetElementCount() > rows * max_row_size) {
      throw NetworkError("it has more than " + std::to_string(max_row_size) + " outputs");
    }
    with_element_type(tensor.GetElementType(), [&](auto zero) {
      const auto* data = output.GetTensorData<decltype(zero)>();
      outputs.insert(outputs.end(), data, data + tensor.GetElementCount());
    });
  }

 private:
  void read_shape(std::vector<std::int64_t> shape) {
    has_batch_dimension_ = !shape.empty() && shape.front() < 0;
    if (has_batch_dimension_) shape.front() = 1;
    for (const std::int64_t size : shape) {
      if (size <= 0) throw NetworkError("only the first dimension of its input may be left open");
      if (static_cast<std::size_t>(size) > max_row_size / row_size_) {
        throw NetworkError("it has more than " + std::to_string(max_row_size) + " inputs");
      }
      row_size_ *= static_cast<std::size_t>(size);
    }
    shape_ = std::move(shape);
  }

  Ort::Value run(const Ort::Value& input) {
    const char* const input_name = input_name_.c_str();
    const char* const output_name = output_name_.c_str();
    Ort::Value output{nullptr};
    session_.Run(run_options_, &input_name, &input, 1, &output_name, &output, 1);
    return output;
  }

  std::shared_ptr<Ort::Env> runtime_ = runtime();
  Ort::Session session_;
  Ort::RunOptions run_options_;
  Ort::MemoryInfo memory_ = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  std::string input_name_;
  std::string output_name_;
  ONNXTensorElementDataType input_type_;
  std::vector<std::int64_t> shape_;
  std::size_t row_size_ = 1;
  bool has_batch_dimension_ = false;
};

Network::Network(const std::filesystem::path& file) try
    : session_(std::make_unique<Session>(file)) {
  try_out();
} catch (const Ort::Exception& error) {
  throw NetworkError(error.what());
}

Network::~Network() = default;

std::size_t Network::input_count() const { return session_->row_size(); }

/// The declared shapes do not tell how many outputs a row has, whether the model draws random
/// numbers, or whether it mixes the rows of a batch. A few passes do.
void Network::try_out() {
  constexpr std::size_t rows = 4;
  std::vector<double> inputs(rows * input_count());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    // Zeros and ones are valid even where inputs are indices. Neighbouring rows differ.
    inputs[i] = static_cast<double>(((i / input_count()) >> (i % input_count() % 2)) & 1U);
  }
  const auto row_by_row = [&] {
    std::vector<double> outputs;
    for (std::size_t row = 0; row < rows; ++row) {
      session_->run(&inputs[row * input_count()], 1, outputs);
    }
    return outputs;
  };
  const std::vector<double> alone = row_by_row();
  output_count_ = alone.size() / rows;
  if (output_count_ == 0) throw NetworkError("its first output is empty");
  if (!same_bits(alone, row_by_row())) {
    throw NetworkError("it gives different outputs for the same inputs");
  }
  if (!session_->has_batch_dimension()) return;
  try {
    std::vector<double> together;
    session_->run(inputs.data(), rows, together);
    takes_batches_ = same_bits(alone, together);
  } catch (const Ort::Exception&) {
    takes_batches_ = false;  // Exporters often leave a batch size of one in a Reshape.
  }
}

std::vector<double> Network::run(const double* inputs, std::size_t rows) const try {
  std::vector<double> outputs;
  const std::size_t step = takes_batches_ ? rows : 1;
  for (std::size_t row = 0; row < rows; row += step) {
    session_->run(inputs + row * input_count(), step, outputs);
    if (outputs.size() != (row + step) * output_count_) {
      throw NetworkError("the size of its output depends on its input");
    }
  }
  return outputs;
} catch (const Ort::Exception& error) {
  throw NetworkError(error.what());
}

}  // namespace bt::neural
