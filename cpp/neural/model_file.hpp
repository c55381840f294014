#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace bt::neural {

/// The state of a file when it was read, to tell later whether it has changed.
class FileVersion {
 public:
  /// Reads the file into `bytes`.
  FileVersion(std::filesystem::path file, std::string& bytes);

  [[nodiscard]] bool is_current();

 private:
  using Time = std::filesystem::file_time_type;

  std::filesystem::path file_;
  Time read_at_ = Time::clock::now();
  Time written_at_;
  std::uintmax_t size_ = 0;
  std::size_t hash_ = 0;
};

/// An ONNX file and the files of weights that it names, read for what the runtime does not tell.
class ModelFile {
 public:
  explicit ModelFile(std::filesystem::path file);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::vector<FileVersion>& versions() const { return versions_; }

  /// The bytes of each file of weights, under the name that the model has for it.
  [[nodiscard]] const std::map<std::string, std::string>& weights() const { return weights_; }

  /// The labels among which a classifier picks the output of this name, as text. Integers come in
  /// ascending order. There are none if the model does not list them.
  [[nodiscard]] std::vector<std::string> labels(std::string_view output) const;

 private:
  std::filesystem::path path_;
  std::string bytes_;
  std::map<std::string, std::string> weights_;
  std::vector<FileVersion> versions_;
};

}  // namespace bt::neural
