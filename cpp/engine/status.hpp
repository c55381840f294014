#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

namespace bt {

/// The values are also the first three symbols of every tree, so an expression can yield a status.
enum class Status : std::uint8_t { Success, Failure, Running };

inline constexpr std::array all_statuses{Status::Success, Status::Failure, Status::Running};

constexpr Status succeed_if(bool holds) { return holds ? Status::Success : Status::Failure; }

class StatusSet {
 public:
  constexpr StatusSet() = default;
  constexpr StatusSet(std::initializer_list<Status> statuses) {
    for (const Status status : statuses) {
      add(status);
    }
  }

  [[nodiscard]] constexpr bool has(Status status) const { return (bits_ & bit(status)) != 0; }

  [[nodiscard]] constexpr StatusSet without(Status status) const {
    StatusSet rest = *this;
    rest.bits_ &= static_cast<std::uint8_t>(~bit(status));
    return rest;
  }

  constexpr StatusSet& add(StatusSet others) {
    bits_ |= others.bits_;
    return *this;
  }
  constexpr StatusSet& add(Status status) { return add_if(true, status); }
  constexpr StatusSet& add_if(bool condition, Status status) {
    bits_ |= condition ? bit(status) : std::uint8_t{0};
    return *this;
  }

 private:
  static constexpr std::uint8_t bit(Status status) {
    return static_cast<std::uint8_t>(1U << static_cast<unsigned>(status));
  }

  std::uint8_t bits_ = 0;
};

}  // namespace bt
