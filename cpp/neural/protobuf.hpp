#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace bt::neural {

/// A message in the wire format of Protocol Buffers, read without a schema. It refers to the bytes
/// that it was given. Reading stops at the first damaged field; the runtime reports such a file.
class Message {
 public:
  explicit Message(std::string_view bytes) : bytes_(bytes) {}

  /// Every value of the field with this number.
  [[nodiscard]] std::vector<std::string_view> strings(unsigned field) const;
  [[nodiscard]] std::vector<Message> messages(unsigned field) const;
  [[nodiscard]] std::vector<std::int64_t> integers(unsigned field) const;

  /// The first value of the field, or nothing.
  [[nodiscard]] std::string_view string(unsigned field) const;

 private:
  /// The encoded values of the field: variable-length integers too, if `with_integers`.
  [[nodiscard]] std::vector<std::string_view> values(unsigned field, bool with_integers) const;

  std::string_view bytes_;
};

}  // namespace bt::neural
