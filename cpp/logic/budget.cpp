#include "logic/budget.hpp"

#include "platform.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace bt::logic {
namespace {

constexpr double check_interval = 0.001;
constexpr std::uint32_t longest_stride = 1024;
constexpr std::size_t huge_page = std::size_t{2} << 20U;

std::align_val_t block_alignment(std::size_t bytes, std::size_t alignment) {
  return std::align_val_t{bytes >= huge_page ? huge_page : alignment};
}

}  // namespace

Budget::Budget(Limits limits, std::function<void()> heartbeat)
    : limits_(limits), heartbeat_(std::move(heartbeat)) {}

double Budget::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

// A step takes nanoseconds in a native tree and any time at all in a hook, so the stride adapts.
void Budget::check_clock() {
  const double now = seconds();
  stride_ = now - last_check_ < check_interval ? std::min(stride_ * 2, longest_stride)
                                               : std::max(stride_ / 4, 1U);
  steps_left_ = stride_;
  last_check_ = now;
  if (heartbeat_) {
    heartbeat_();
  }
  if (now > limits_.seconds) {
    throw LimitReached(Limit::Time);
  }
}

void Budget::charge(std::size_t bytes) {
  if (bytes_ > limits_.bytes || bytes > limits_.bytes - bytes_) {
    throw LimitReached(Limit::Memory);
  }
  bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, bytes_);
}

void* Budget::allocate(std::size_t bytes, std::size_t alignment) {
  const std::size_t peak = peak_bytes_;
  charge(bytes);
  void* block = ::operator new(bytes, block_alignment(bytes, alignment), std::nothrow);
  if (block == nullptr) {
    bytes_ -= bytes;
    peak_bytes_ = peak;
    throw LimitReached(Limit::Allocation);
  }
  // Hash tables are read at random, and with small pages most of that time goes on the TLB.
  if (bytes >= huge_page) {
    platform::prefer_huge_pages(block, bytes);
  }
  return block;
}

void Budget::deallocate(void* block, std::size_t bytes, std::size_t alignment) {
  bytes_ -= bytes;
  ::operator delete(block, block_alignment(bytes, alignment));
}

}  // namespace bt::logic
