// The foreign predicate behind library(behavior_trees/neural).

#include "neural/network_function.hpp"
#include "swi/expression_reader.hpp"

namespace bt::swi {

BT_INSTALL(bt_neural)

// load_network(+File, -Result): network(Handle, InputCount, OutputCount) or refused(Why).
BT_PREDICATE_OF(bt_neural, load_network, 2) {
  char* file = nullptr;
  check(PL_get_file_name(raw(A1), &file, PL_FILE_OSPATH));
  try {
    const auto function = neural::NetworkFunction::load(file);
    const auto inputs = static_cast<std::int64_t>(function->network().input_count());
    const auto outputs = static_cast<std::int64_t>(function->network().output_count());
    return A2.unify_term(compound(
        "network", {function_blob.make(function), integer_term(inputs), integer_term(outputs)}));
  } catch (const std::runtime_error& error) {
    return PL_unify_term(raw(A2), PL_FUNCTOR_CHARS, "refused", 1, PL_UTF8_STRING, error.what());
  }
}

}  // namespace bt::swi
