#include "neural/model_file.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "neural/protobuf.hpp"

namespace bt::neural {
namespace {

namespace fs = std::filesystem;

// The numbers of the fields, as onnx.proto has them.
namespace model {
constexpr unsigned graph = 7;
}
namespace graph {
constexpr unsigned node = 1, initializer = 5;
}
namespace node {
constexpr unsigned input = 1, output = 2, op_type = 4, attribute = 5;
}
namespace attribute {
constexpr unsigned name = 1, tensor = 5, graph = 6, integers = 8, strings = 9;
}
namespace tensor {
constexpr unsigned type = 2, int32s = 5, strings = 6, int64s = 7, name = 8, raw = 9, external = 13;
constexpr std::int64_t int32_type = 6, int64_type = 7;
}  // namespace tensor
namespace entry {
constexpr unsigned key = 1, value = 2;
}

template <typename Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

std::string read_bytes(const fs::path& file) {
  std::string bytes(fs::file_size(file), '\0');
  std::ifstream in(file, std::ios::binary);
  if (!in.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    throw std::runtime_error("cannot read " + file.u8string());
  }
  return bytes;
}

/// The files that hold tensors of the model, or of the graphs inside its nodes.
std::set<std::string> weight_files(const Message& model) {
  std::vector<Message> tensors;
  for (std::vector<Message> graphs = model.messages(model::graph); !graphs.empty();) {
    const Message graph = graphs.back();
    graphs.pop_back();
    append(tensors, graph.messages(graph::initializer));
    for (const Message& node : graph.messages(graph::node)) {
      for (const Message& attribute : node.messages(node::attribute)) {
        append(tensors, attribute.messages(attribute::tensor));
        append(graphs, attribute.messages(attribute::graph));
      }
    }
  }
  std::set<std::string> files;
  for (const Message& tensor : tensors) {
    for (const Message& entry : tensor.messages(tensor::external)) {
      if (entry.string(entry::key) == "location") files.emplace(entry.string(entry::value));
    }
  }
  return files;
}

/// The node that computes a value, passing over those that only change its type or shape. A node
/// stands after those that it reads, so one pass from the end finds it.
std::optional<Message> origin(const Message& graph, std::string_view value) {
  constexpr std::array<std::string_view, 6> copiers{"Identity", "Cast",    "Reshape",
                                                    "Flatten",  "Squeeze", "Unsqueeze"};
  const std::vector<Message> nodes = graph.messages(graph::node);
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (node->string(node::output) != value) continue;
    if (std::count(copiers.begin(), copiers.end(), node->string(node::op_type)) == 0) return *node;
    value = node->string(node::input);
  }
  return std::nullopt;
}

std::vector<std::string> as_labels(const std::vector<std::string_view>& strings,
                                   const std::vector<std::int64_t>& integers) {
  const std::set<std::string> texts(strings.begin(), strings.end());
  std::vector<std::string> labels(texts.begin(), texts.end());
  for (const std::int64_t label : std::set<std::int64_t>(integers.begin(), integers.end())) {
    labels.push_back(std::to_string(label));
  }
  return labels;
}

template <typename Integer>
std::vector<std::int64_t> raw_integers(std::string_view bytes) {
  std::vector<std::int64_t> integers;
  for (Integer each = 0; bytes.size() >= sizeof each; bytes.remove_prefix(sizeof each)) {
    std::memcpy(&each, bytes.data(), sizeof each);
    integers.push_back(each);
  }
  return integers;
}

std::vector<std::string> tensor_labels(const Message& tensor) {
  std::vector<std::int64_t> integers = tensor.integers(tensor::int32s);
  append(integers, tensor.integers(tensor::int64s));
  const std::string_view raw = tensor.string(tensor::raw);
  for (const std::int64_t type : tensor.integers(tensor::type)) {
    if (type == tensor::int32_type) append(integers, raw_integers<std::int32_t>(raw));
    if (type == tensor::int64_type) append(integers, raw_integers<std::int64_t>(raw));
  }
  return as_labels(tensor.strings(tensor::strings), integers);
}

/// Whether the node picks from a constant by the position of the best score, or of the least.
bool looks_up_best(const Message& graph, const Message& node) {
  const auto inputs = node.strings(node::input);
  if (inputs.size() != 2) return false;
  if (node.string(node::op_type) == "ArrayFeatureExtractor") return true;
  const auto position = origin(graph, inputs.back());
  return node.string(node::op_type) == "Gather" && position &&
         position->string(node::op_type).substr(0, 3) == "Arg";
}

}  // namespace

FileVersion::FileVersion(fs::path file, std::string& bytes)
    : file_(std::move(file)), written_at_(fs::last_write_time(file_)) {
  bytes = read_bytes(file_);
  size_ = bytes.size();
  hash_ = std::hash<std::string>()(bytes);
}

/// File times are coarse, so a second write soon after the first may leave the time as it was. A
/// file that was that fresh when it was last read is read again.
bool FileVersion::is_current() {
  std::error_code missing;
  if (fs::last_write_time(file_, missing) != written_at_ || fs::file_size(file_) != size_) {
    return false;
  }
  if (read_at_ - written_at_ > std::chrono::seconds(2)) return true;
  const Time now = Time::clock::now();
  if (std::hash<std::string>()(read_bytes(file_)) != hash_) return false;
  read_at_ = now;
  return true;
}

ModelFile::ModelFile(fs::path file) : path_(std::move(file)) {
  versions_.emplace_back(path_, bytes_);
  for (const std::string& name : weight_files(Message(bytes_))) {
    const fs::path relative = fs::u8path(name).lexically_normal();
    if (relative.empty() || relative.has_root_path() || *relative.begin() == "..") {
      throw std::runtime_error("it names weights outside its own directory: " + name);
    }
    const fs::path weights = path_.parent_path() / relative;
    if (!fs::is_regular_file(weights)) {
      throw std::runtime_error("its weights should be in the file " + weights.u8string());
    }
    versions_.emplace_back(weights, weights_[name]);
  }
}

/// scikit-learn's exporter either ends in one of ONNX's classifiers, which has the labels as an
/// attribute, or looks the best score's position up in a constant.
std::vector<std::string> ModelFile::labels(std::string_view output) const {
  const Message graph(Message(bytes_).string(model::graph));
  const std::optional<Message> node = origin(graph, output);
  if (!node) return {};
  for (const Message& attribute : node->messages(node::attribute)) {
    constexpr std::string_view prefix = "classlabels_";
    if (attribute.string(attribute::name).substr(0, prefix.size()) != prefix) continue;
    auto labels =
        as_labels(attribute.strings(attribute::strings), attribute.integers(attribute::integers));
    if (!labels.empty()) return labels;
  }
  if (!looks_up_best(graph, *node)) return {};
  for (const Message& tensor : graph.messages(graph::initializer)) {
    if (tensor.string(tensor::name) == node->string(node::input)) return tensor_labels(tensor);
  }
  return {};
}

}  // namespace bt::neural
