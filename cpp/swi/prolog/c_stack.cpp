#include "swi/prolog/c_stack.hpp"

#include <pthread.h>

#include "swi/prolog/terms.hpp"

namespace bt::swi {
namespace {

#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
constexpr std::size_t bytes_per_level = 3072;
#else
constexpr std::size_t bytes_per_level = 768;
#endif
constexpr std::size_t bytes_for_prolog = std::size_t{48} * 1024;

std::uintptr_t lowest_stack_address() {
#ifdef __APPLE__
  return reinterpret_cast<std::uintptr_t>(pthread_get_stackaddr_np(pthread_self())) -
         pthread_get_stacksize_np(pthread_self());
#else
  pthread_attr_t attributes;
  void* lowest = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  return reinterpret_cast<std::uintptr_t>(lowest);
#endif
}

}  // namespace

void require_c_stack(std::size_t levels) {
  thread_local const std::uintptr_t lowest = lowest_stack_address();
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (here - lowest < bytes_for_prolog + levels * bytes_per_level) {
    throw_error(compound("resource_error", {atom_term("c_stack")}),
                "this thread's C stack is too small for the tree");
  }
}

}  // namespace bt::swi
