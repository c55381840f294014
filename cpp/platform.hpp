#pragma once

// Everything that is particular to a compiler or an operating system. Defining BT_NO_BUILTINS
// selects the standard C++ that MSVC gets, so that other compilers can test it.

#include <cstddef>
#include <cstdint>
#include <limits>

#ifdef _WIN32
// <windows.h> would define hundreds of macros with names such as `near` and `ERROR`.
extern "C" __declspec(dllimport) void __stdcall GetCurrentThreadStackLimits(std::uintptr_t* low,
                                                                            std::uintptr_t* high);
#define BT_EXPORT  // SWI-Prolog's install_t says it
#else
#include <pthread.h>
#include <sys/mman.h>
#define BT_EXPORT [[gnu::visibility("default")]]
#endif

#if defined(__GNUC__) && !defined(BT_NO_BUILTINS)
#define BT_HAS_BUILTINS
#endif

namespace bt::platform {

/// Whether functions take several times the stack that they take in a release build.
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
constexpr bool has_large_frames = false;
#else
constexpr bool has_large_frames = true;
#endif

// Each of these stores the result, and says whether it does not fit.

inline bool add_overflows(std::int64_t a, std::int64_t b, std::int64_t& sum) {
#ifdef BT_HAS_BUILTINS
  return __builtin_add_overflow(a, b, &sum);
#else
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  return (sum < a) != (b < 0);
#endif
}

inline bool subtract_overflows(std::int64_t a, std::int64_t b, std::int64_t& rest) {
#ifdef BT_HAS_BUILTINS
  return __builtin_sub_overflow(a, b, &rest);
#else
  rest = static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
  return (rest > a) != (b < 0);
#endif
}

inline bool multiply_overflows(std::int64_t a, std::int64_t b, std::int64_t& product) {
#ifdef BT_HAS_BUILTINS
  return __builtin_mul_overflow(a, b, &product);
#else
  product =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
  return a == -1 ? b == std::numeric_limits<std::int64_t>::min() : a != 0 && product / a != b;
#endif
}

/// The upper half of the 128-bit product.
inline std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#if defined(BT_HAS_BUILTINS) && defined(__SIZEOF_INT128__)
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{a} * b >> 64U);
#else
  constexpr std::uint64_t low = 0xffffffffU;
  const std::uint64_t first = (a >> 32U) * (b & low) + ((a & low) * (b & low) >> 32U);
  const std::uint64_t second = (a & low) * (b >> 32U) + (first & low);
  return (a >> 32U) * (b >> 32U) + (first >> 32U) + (second >> 32U);
#endif
}

/// A hint that this memory is about to be read.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef BT_HAS_BUILTINS
  __builtin_prefetch(address);
#endif
}

/// A hint that this block is best kept in huge pages.
inline void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(block, bytes, MADV_HUGEPAGE);
#endif
}

/// The address at which this thread's stack is full, or 0 if the system does not tell.
inline std::uintptr_t stack_limit() {
#if defined(_WIN32)
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
  GetCurrentThreadStackLimits(&low, &high);
  return low;
#elif defined(__APPLE__)
  return reinterpret_cast<std::uintptr_t>(pthread_get_stackaddr_np(pthread_self())) -
         pthread_get_stacksize_np(pthread_self());
#elif defined(__linux__)
  pthread_attr_t attributes;
  void* low = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
  }
  return reinterpret_cast<std::uintptr_t>(low);
#else
  return 0;
#endif
}

/// How many bytes of this thread's stack are left.
inline std::size_t stack_left() {
  thread_local const std::uintptr_t limit = stack_limit();
#ifdef BT_HAS_BUILTINS
  // AddressSanitizer may keep a local variable on the heap.
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - limit;
#else
  const char here = 0;
  return reinterpret_cast<std::uintptr_t>(&here) - limit;
#endif
}

}  // namespace bt::platform
