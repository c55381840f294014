#include "swi/prolog/c_stack.hpp"

#include "platform.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {

void require_c_stack(std::size_t levels) {
  constexpr std::size_t bytes_per_level = platform::has_large_frames ? 3072 : 768;
  constexpr std::size_t bytes_for_prolog = std::size_t{48} * 1024;
  if (platform::stack_left() < bytes_for_prolog + levels * bytes_per_level) {
    throw_error(compound("resource_error", {atom_term("c_stack")}),
                "this thread's C stack is too small for the tree");
  }
}

}  // namespace bt::swi
