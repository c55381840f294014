#include "swi/verify/prolog_terms.hpp"

#include "verify/tree_system.hpp"

namespace bt::swi {
namespace {

/// The answer of a step is remembered, so it may depend on nothing but the hook's arguments.
class StepWorld final : public HookWorld {
 public:
  StepWorld(const Blackboard& blackboard, Moment& moment)
      : HookWorld(blackboard, moment), tree_(blackboard.tree()) {}

  Blackboard& blackboard() override { refuse(tree_, current_call().node, "impure_step"); }
  Time now() override { refuse(tree_, current_call().node, "clock"); }
  void before_using_agent() override { refuse(tree_, current_call().node, "other_agent"); }

 private:
  const Tree& tree_;
};

}  // namespace

void refuse(const Tree& tree, NodeId node, const char* what) {
  call("bt_verify_hooks", "refuse", {atom_term(what), tree.model(), id_term(node)});
  throw std::logic_error("refuse/3 returned");
}

void rethrow_from_hook(const Raised& raised) {
  const Frame frame;
  if (call("bt_verify_hooks", "is_run_time_error", {raised.term()})) {
    throw verify::TickError();
  }
  throw;
}

PrologTerms::PrologTerms(verify::Budget& budget, const Tree& tree, const Symbols& symbols,
                         PlTerm name, PlTerm trie)
    : budget_(budget),
      tree_(tree),
      symbols_(symbols),
      name_(name),
      trie_(trie),
      workspace_(tree.program().new_workspace()) {
  number(ListBuilder().close());
}

verify::Id PrologTerms::number(PlTerm term) {
  const Frame frame;
  const PlTerm_var number;
  const PlTerm_var bytes;
  const PlTerm next = integer_term(static_cast<std::int64_t>(terms_.size()));
  check(call("bt_verify_hooks", "term_number", {trie_, term, next, number, bytes}));
  if (number.as_size_t() == terms_.size()) {
    terms_.emplace_back(term);
    budget_.charge(bytes.as_size_t());
  }
  return number.as_uint32_t();
}

verify::Id PrologTerms::number(Sort sort, Cell value) {
  const Frame frame;
  const verify::Id id =
      number(sort == Sort::Term ? symbols_.term(value).term() : symbols_.to_term(sort, value));
  frame.rewind();
  return id;
}

verify::Terms::Reply PrologTerms::step(NodeId custom, verify::Id state, Event event) {
  const Frame frame;
  const Keepsakes::Key key{Keepsakes::Kind::NodeState, custom};
  Keepsakes kept;
  kept.terms[key] = terms_[state];
  const Record clock;
  Moment moment(clock);
  StepWorld world({tree_, nullptr, kept, workspace_}, moment);
  world.bind_name(name_);
  try {
    const Command command = world.step(custom, event);
    const Record after = kept.find(key);
    const Reply reply{after.empty() ? 0 : number(after.term()), command};
    frame.rewind();
    return reply;
  } catch (const Raised& raised) {
    rethrow_from_hook(raised);
  }
}

}  // namespace bt::swi
