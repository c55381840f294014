#include "neural/protobuf.hpp"

namespace bt::neural {
namespace {

enum class WireType : std::uint8_t { Integer = 0, EightBytes = 1, Sized = 2, FourBytes = 5 };

/// Removes an integer from the front of `bytes`. Each byte has seven of its bits, the lowest first.
std::uint64_t take_integer(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80U) break;
  }
  return value;
}

std::uint64_t take_size(WireType type, std::string_view& bytes) {
  switch (type) {
    case WireType::Integer: {
      std::string_view rest = bytes;
      take_integer(rest);
      return bytes.size() - rest.size();
    }
    case WireType::EightBytes: return 8;
    case WireType::Sized: return take_integer(bytes);
    case WireType::FourBytes: return 4;
  }
  return bytes.size() + 1;
}

}  // namespace

std::vector<std::string_view> Message::values(unsigned field, bool with_integers) const {
  std::vector<std::string_view> found;
  for (std::string_view rest = bytes_; !rest.empty();) {
    const std::uint64_t key = take_integer(rest);
    const auto type = static_cast<WireType>(key & 7U);
    const std::uint64_t size = take_size(type, rest);
    if (size > rest.size()) break;
    if (key >> 3U == field &&
        (type == WireType::Sized || (with_integers && type == WireType::Integer))) {
      found.push_back(rest.substr(0, size));
    }
    rest.remove_prefix(size);
  }
  return found;
}

std::vector<std::string_view> Message::strings(unsigned field) const {
  return values(field, false);
}

std::vector<Message> Message::messages(unsigned field) const {
  const auto found = strings(field);
  return {found.begin(), found.end()};
}

/// Repeated integers may come as one field each, or packed into one.
std::vector<std::int64_t> Message::integers(unsigned field) const {
  std::vector<std::int64_t> found;
  for (std::string_view packed : values(field, true)) {
    while (!packed.empty()) found.push_back(static_cast<std::int64_t>(take_integer(packed)));
  }
  return found;
}

std::string_view Message::string(unsigned field) const {
  const auto found = strings(field);
  return found.empty() ? std::string_view() : found.front();
}

}  // namespace bt::neural
