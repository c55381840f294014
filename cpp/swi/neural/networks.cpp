// The foreign predicate behind library(behavior_trees/neural).

#include "neural/network_function.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/tree/expression_reader.hpp"

namespace bt::swi {

BT_INSTALL(bt_neural)

// load_network(+File, -Result): network(Handle, InputCount, OutputCount) or refused(Why).
BT_PREDICATE_OF(bt_neural, load_network, 2) {
  const std::string file = file_name_of(A1);
  try {
    const auto function = neural::NetworkFunction::load(file);
    const auto inputs = static_cast<std::int64_t>(function->network().input_count());
    const auto outputs = static_cast<std::int64_t>(function->network().output_count());
    return A2.unify_term(compound(
        "network", {function_blob.make(function), integer_term(inputs), integer_term(outputs)}));
  } catch (const std::runtime_error& error) {
    const PlTerm_var why;
    return why.unify_chars(PL_STRING | REP_UTF8, error.what()) &&
           unify(A2, compound("refused", {why}));
  }
}

}  // namespace bt::swi
