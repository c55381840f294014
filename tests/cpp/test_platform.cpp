#include "platform.hpp"

#include <doctest/doctest.h>

#include <optional>

namespace {

using namespace bt::platform;

constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();

template <class Operation>
std::optional<std::int64_t> result(Operation overflows, std::int64_t a, std::int64_t b) {
  std::int64_t value = 0;
  return overflows(a, b, value) ? std::nullopt : std::optional(value);
}

}  // namespace

TEST_CASE("sums and differences overflow just past the ends of the range") {
  CHECK(result(add_overflows, most, 0) == most);
  CHECK(result(add_overflows, most, least) == -1);
  CHECK_FALSE(result(add_overflows, most, 1));
  CHECK_FALSE(result(add_overflows, least, -1));
  CHECK_FALSE(result(add_overflows, least, least));
  CHECK(result(subtract_overflows, -1, least) == most);
  CHECK(result(subtract_overflows, least, 0) == least);
  CHECK_FALSE(result(subtract_overflows, 0, least));
  CHECK_FALSE(result(subtract_overflows, least, 1));
}

TEST_CASE("products overflow just past the ends of the range") {
  CHECK(result(multiply_overflows, 0, least) == 0);
  CHECK(result(multiply_overflows, -1, most) == -most);
  CHECK(result(multiply_overflows, least / 2, 2) == least);
  CHECK(result(multiply_overflows, 3037000499, 3037000499) == 9223372030926249001);
  CHECK_FALSE(result(multiply_overflows, 3037000500, 3037000500));
  CHECK_FALSE(result(multiply_overflows, -1, least));
  CHECK_FALSE(result(multiply_overflows, least, -1));
  CHECK_FALSE(result(multiply_overflows, least / 2, -2));
}

TEST_CASE("the upper half of a product takes every carry") {
  constexpr std::uint64_t all = ~std::uint64_t{0};
  CHECK(high_product(all, all) == all - 1);
  CHECK(high_product(all, 6) == 5);
  CHECK(high_product(0xffffffffU, 0xffffffffU) == 0);
  CHECK(high_product(0x1ffffffffU, 0x1ffffffffU) == 3);
}
