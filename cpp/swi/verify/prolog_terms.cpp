#include "swi/verify/prolog_terms.hpp"

#include "swi/verify/callbacks.hpp"
#include "verify/tree_system.hpp"

namespace bt::swi {
namespace {

/// The answer of a step is remembered, so it may depend on nothing but the hook's arguments.
class StepSupervisor final : public HookSupervisor, public Clock {
 public:
  void before_using_blackboard(HookCaller& caller) override { refuse_in(caller, "impure_step"); }
  void before_using_agent(HookCaller& caller) override { refuse_in(caller, "other_agent"); }
  Time now() override { refuse_in(*HookCaller::innermost(), "clock"); }

 private:
  [[noreturn]] static void refuse_in(const HookCaller& caller, const char* what) {
    refuse(caller.tree(), caller.current_call().node, what);
  }
};

}  // namespace

void refuse(const Tree& tree, NodeId node, const char* what) {
  callback::refuse({atom_term(what), tree.model(), id_term(node)});
  throw std::logic_error("refuse/3 returned");
}

void rethrow_from_hook(const Raised& raised) {
  const PlFrame frame;
  if (callback::is_run_time_error({raised.term()})) {
    throw verify::TickError();
  }
  throw;
}

PrologTerms::PrologTerms(logic::Budget& budget, const Tree& tree, const Symbols& symbols,
                         PlTerm name, PlTerm trie)
    : budget_(budget),
      tree_(tree),
      symbols_(symbols),
      name_(name),
      trie_(trie),
      workspace_(tree.program().new_workspace()) {
  number(ListBuilder().close());
}

logic::Id PrologTerms::number(PlTerm term) {
  const PlFrame frame;
  const PlTerm_var number;
  const PlTerm_var bytes;
  const PlTerm next = integer_term(static_cast<std::int64_t>(terms_.size()));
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
  StepSupervisor supervisor;
  HookCaller caller({tree_, nullptr, stored, workspace_}, supervisor, random_draws, &supervisor);
  caller.bindings().bind_name(name_);
  try {
    const Command command = caller.step(custom, event);
    const Record after = stored.find(key);
    const Reply reply{after.empty() ? 0 : number(after.term()), command};
    frame.rewind();
    return reply;
  } catch (const Raised& raised) {
    rethrow_from_hook(raised);
  }
}

}  // namespace bt::swi
