// The foreign predicate behind library(behavior_trees/neural).

#include "neural/network_function.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/tree/expression_reader.hpp"

namespace bt::swi {

namespace {

PlTerm string_term(const std::string& text) {
  const PlTerm_var string;
  check(string.unify_chars(PL_STRING | REP_UTF8, text));
  return string;
}

PlTerm output_term(const neural::Network& network) {
  using Output = neural::Network::Output;
  if (network.output() == Output::Scores) return atom_term("scores");
  const PlTerm labels =
      list_term(network.labels(), [&](const std::string& label) { return string_term(label); });
  return compound(network.output() == Output::TextLabel ? "text" : "integer", {labels});
}

}  // namespace

BT_INSTALL(bt_neural)

// load_network(+File, +Outputs, +Labels, -Result): Outputs has the name of the output, or is empty
// for the first. Result is network(Handle, InputCount, OutputCount, Gives), or refused(Why,
// Version) with the version of the runtime. Gives is `scores`, integer(Labels) or text(Labels).
BT_PREDICATE_OF(bt_neural, load_network, 4) {
  const std::string file = file_name_of(A1);
  neural::Selection selection;
  for_each_item(A2, [&](PlTerm name) { selection.output = text_of(name); });
  for_each_item(A3, [&](PlTerm label) { selection.labels.push_back(text_of(label).value_or("")); });
  std::shared_ptr<const neural::NetworkFunction> function;
  try {
    function = neural::NetworkFunction::load(file, selection);
  } catch (const std::runtime_error& error) {
    return unify(A4, compound("refused",
                              {string_term(error.what()), string_term(neural::runtime_version())}));
  }
  const neural::Network& network = function->network();
  return unify(A4,
               compound("network", {function_blob.make(function), count_term(network.input_count()),
                                    count_term(network.output_count()), output_term(network)}));
}

}  // namespace bt::swi
