#include "swi/verify/prolog_terms.hpp"

#include "swi/verify/callbacks.hpp"

namespace bt::swi {

void rethrow_from_hook(const Raised& raised) {
  const PlFrame frame;
  if (callback::is_run_time_error({raised.term()})) {
    std::throw_with_nested(verify::TickError());
  }
  throw;
}

void require_finite_draws(const Program& program) {
  if (program.code().draws_floats) {
    callback::refuse({atom_term("float_draw")});
  }
  if (program.code().needs_population) {
    callback::refuse({atom_term("population")});
  }
}

PrologTerms::PrologTerms(logic::Budget& budget, const Subject& subject, const Symbols& symbols,
                         PlTerm trie)
    : budget_(budget),
      subject_(subject),
      symbols_(symbols),
      trie_(trie),
      workspace_(subject.tree.program().new_workspace()) {
  number(nil_term());
}

logic::Id PrologTerms::number(PlTerm term) {
  const PlFrame frame;
  const PlTerm_var number;
  const PlTerm_var bytes;
  const PlTerm next = count_term(terms_.size());
  check(callback::term_number({trie_, term, next, number, bytes}));
  if (number.as_size_t() == terms_.size()) {
    terms_.emplace_back(term);
    budget_.charge(bytes.as_size_t());
  }
  return number.as_uint32_t();
}

logic::Id PrologTerms::number(Sort sort, Cell value) {
  PlFrame frame;
  const logic::Id id =
      number(sort == Sort::Term ? symbols_.term(value).term() : symbols_.to_term(sort, value));
  frame.rewind();
  return id;
}

verify::Terms::Reply PrologTerms::step(NodeId custom, logic::Id state, Event event) {
  PlFrame frame;
  const StoredTerms::Key key{StoredTerms::Kind::NodeState, custom};
  StoredTerms stored;
  stored.terms[key] = terms_[state];
  HookCaller caller({subject_.tree, nullptr, stored, workspace_}, stopped_clock, random_draws,
                    &subject_.sandbox);
  caller.bindings().bind_name(subject_.name);
  try {
    const Command command = caller.step(custom, event);
    check(callback::check_effects({subject_.sandbox.box()}));
    const Record after = stored.find(key);
    const Reply reply{after.empty() ? 0 : number(after.term()), command};
    frame.rewind();
    return reply;
  } catch (const Raised& raised) {
    rethrow_from_hook(raised);
  }
}

}  // namespace bt::swi
