#pragma once

#include <cstddef>

namespace bt::swi {

/// Raises resource_error(c_stack) unless this thread's C stack has room for a recursion `levels`
/// deep in the engine, and for a call of Prolog at the bottom of it. Prolog does not check this.
void require_c_stack(std::size_t levels);

}  // namespace bt::swi
