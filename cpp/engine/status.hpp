#pragma once

#include <cstdint>

namespace bt {

/// The values are also the first three symbols of every tree, so an expression can yield a status.
enum class Status : std::uint8_t { Success, Failure, Running };

constexpr Status succeed_if(bool holds) { return holds ? Status::Success : Status::Failure; }

}  // namespace bt
