#include "neural/network.hpp"

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>
#include <unordered_map>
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
Ort::SessionOptions session_options([[maybe_unused]] const ModelFile& file) {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  options.SetGraphOptimizationLevel(ORT_ENABLE_EXTENDED);
  options.DisableCpuMemArena();
  options.DisableMemPattern();
#if ORT_API_VERSION >= 18
  // The runtime copies these. Left to itself it would map the files into memory, so that saving new
  // weights would change a network in use, or crash it.
  for (const auto& [name, bytes] : file.weights()) {
    options.AddExternalInitializersFromFilesInMemory({std::filesystem::u8path(name).native()},
                                                     {const_cast<char*>(bytes.data())},
                                                     {bytes.size()});
  }
#endif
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

/// The type of the elements of a tensor, or of the values in a sequence of maps.
ONNXTensorElementDataType element_type(const Ort::TypeInfo& type) {
  if (type.GetONNXType() == ONNX_TYPE_TENSOR) {
    return type.GetTensorTypeAndShapeInfo().GetElementType();
  }
  if (type.GetONNXType() == ONNX_TYPE_SEQUENCE) {
    const Ort::TypeInfo item = type.GetSequenceTypeInfo().GetSequenceElementType();
    if (item.GetONNXType() == ONNX_TYPE_MAP) {
      return element_type(item.GetMapTypeInfo().GetMapValueType());
    }
  }
  throw NetworkError("its output must be a tensor, or a sequence of maps");
}

bool same_bits(const std::vector<double>& left, const std::vector<double>& right) {
  return left.size() == right.size() &&
         std::memcmp(left.data(), right.data(), left.size() * sizeof(double)) == 0;
}

}  // namespace

class Network::Session {
 public:
  Session(const ModelFile& file, const Selection& selection)
      : session_(*runtime_, file.path().c_str(), session_options(file)) {
    if (session_.GetInputCount() != 1 || session_.GetOutputCount() == 0) {
      throw NetworkError("it must have one input tensor, and an output");
    }
    const Ort::TypeInfo input = session_.GetInputTypeInfo(0);
    if (input.GetONNXType() != ONNX_TYPE_TENSOR) throw NetworkError("its input must be a tensor");
    input_name_ = session_.GetInputNameAllocated(0, allocator_).get();
    input_type_ = input.GetTensorTypeAndShapeInfo().GetElementType();
    read_shape(input.GetTensorTypeAndShapeInfo().GetShape());
    select_output(selection.output);
    labels_ = selection.labels.empty() ? file.labels(output_name_) : selection.labels;
    for (const std::string& label : labels_) positions_.emplace(label, positions_.size());
  }

  [[nodiscard]] ONNXTensorElementDataType output_type() const { return output_type_; }
  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }
  [[nodiscard]] double position_of(const std::string& label) const {
    const auto found = positions_.find(label);
    return found == positions_.end() ? undefined : static_cast<double>(found->second);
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
    if (output.IsTensor()) {
      append(output, rows, outputs);
      return;
    }
    // scikit-learn gives each row's probabilities as a map from the labels, whose second half is a
    // tensor of the values, in the order of the labels.
    for (std::size_t row = 0; row < output.GetCount(); ++row) {
      append(output.GetValue(static_cast<int>(row), allocator_).GetValue(1, allocator_), 1,
             outputs);
    }
  }

 private:
  void select_output(const std::optional<std::string>& wanted) {
    std::string names;
    for (std::size_t i = 0; i < session_.GetOutputCount(); ++i) {
      output_name_ = session_.GetOutputNameAllocated(i, allocator_).get();
      if (!wanted || output_name_ == *wanted) {
        output_type_ = element_type(session_.GetOutputTypeInfo(i));
        return;
      }
      names += (i == 0 ? "" : ", ") + output_name_;
    }
    throw NetworkError("it has no output " + wanted.value_or("") + ", only " + names);
  }

  void append(const Ort::Value& tensor, std::size_t rows, std::vector<double>& outputs) const {
    const auto info = tensor.GetTensorTypeAndShapeInfo();
    const std::size_t count = info.GetElementCount();
    if (count > rows * max_row_size) {
      throw NetworkError("it has more than " + std::to_string(max_row_size) + " outputs");
    }
    if (info.GetElementType() == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING) {
      for (std::size_t i = 0; i < count; ++i) {
        outputs.push_back(position_of(tensor.GetStringTensorElement(i)));
      }
      return;
    }
    with_element_type(info.GetElementType(), [&](auto zero) {
      const auto* data = tensor.GetTensorData<decltype(zero)>();
      outputs.insert(outputs.end(), data, data + count);
    });
  }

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
  Ort::AllocatorWithDefaultOptions allocator_;
  Ort::MemoryInfo memory_ = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  std::string input_name_;
  std::string output_name_;
  std::vector<std::string> labels_;
  std::unordered_map<std::string, std::size_t> positions_;
  ONNXTensorElementDataType input_type_;
  ONNXTensorElementDataType output_type_;
  std::vector<std::int64_t> shape_;
  std::size_t row_size_ = 1;
  bool has_batch_dimension_ = false;
};

std::string runtime_version() { return Ort::GetVersionString(); }

Network::Network(const ModelFile& file, const Selection& selection) try
    : session_(std::make_unique<Session>(file, selection)) {
  try_out();
} catch (const Ort::Exception& error) {
  throw NetworkError(error.what());
}

Network::~Network() = default;

std::size_t Network::input_count() const { return session_->row_size(); }

const std::vector<std::string>& Network::labels() const { return session_->labels(); }

Network::Output Network::output() const {
  switch (session_->output_type()) {
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING: return Output::TextLabel;
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32:
    case ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64:
      return output_count_ == 1 ? Output::IntegerLabel : Output::Scores;
    default: return Output::Scores;
  }
}

double Network::class_of(const double* outputs) const {
  if (output() == Output::Scores) {
    const double* const end = outputs + output_count_;
    if (std::any_of(outputs, end, [](double score) { return std::isnan(score); })) return undefined;
    return static_cast<double>(std::max_element(outputs, end) - outputs);
  }
  if (output() == Output::TextLabel || labels().empty()) return *outputs;
  return session_->position_of(std::to_string(std::llround(*outputs)));
}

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
  if (output_count_ == 0) throw NetworkError("its output is empty");
  if (output_count_ > 1 && output() == Output::TextLabel) {
    throw NetworkError("an output of text must be one label");
  }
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
