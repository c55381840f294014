#include "swi/tick/tick_bindings.hpp"

#include "swi/prolog/callbacks.hpp"

namespace bt::swi {
namespace {

using Stored = StoredTerms::Kind;

/// The TermRef of the tree's first Prolog variable, far above the slots of any blackboard.
constexpr TermRef first_bound_term = TermRef{1} << 40;

StoredTerms::Key slot_key(TermRef slot) {
  return {Stored::Variable, static_cast<std::uint32_t>(slot)};
}

/// Leaves `variable` as it is if this tick has bound or constrained it to something else.
void restore_one(PlTerm variable, PlTerm value) {
  if (variable.is_variable() && !is_constrained(variable)) {
    check(unify(variable, value));
  } else {
    // Unifying here would leave the constraints to wake up in the next hook, and to fail it.
    callback::call_1({compound("=", {variable, value})});
  }
}

}  // namespace

void TickBindings::bind_name(PlTerm name) const {
  check(unify(tree_.name().instantiate(variables_), name));
}

std::optional<Cell> TickBindings::value(std::uint32_t n, Sort sort) {
  const PlFrame frame;
  const PlTerm term = n < tree_.tree_variable_count() ? variables_.get(n) : PlTerm(PlTerm_var());
  if (sort == Sort::Term && !term.is_variable()) {
    return first_bound_term + n;
  }
  if (const auto known =
          sort == Sort::Term ? std::nullopt : tree_.symbols().from_term(sort, term)) {
    return known;
  }
  if (sort == Sort::Symbol && term.is_atom()) {
    return -1;
  }
  refused_ = Record(term);
  return std::nullopt;
}

void TickBindings::watch(NodeId child) {
  const PlFrame frame;
  const PlTerm_var value;
  std::vector<TreeVariable>& open = watches_.emplace_back(Watch{child}).open;
  for (const TreeVariable variable : tree_.shared_by(child)) {
    variables_.get(variable, raw(value));
    if (!value.is_ground()) {
      open.push_back(variable);
    }
  }
}

void TickBindings::stop_watching(NodeId child, bool remember_bindings) {
  // A branch that was postponed has left its watches behind.
  while (watches_.back().child != child) {
    watches_.pop_back();
  }
  const std::vector<TreeVariable> open = std::move(watches_.back().open);
  watches_.pop_back();
  remember(child, remember_bindings ? open : std::vector<TreeVariable>());
}

void TickBindings::remember(NodeId child, const std::vector<TreeVariable>& variables) {
  const StoredTerms::Key key{Stored::Bindings, tree_.program().node(child).parent, child};
  if (variables.empty()) {
    stored_.take(key);
    return;
  }
  const PlFrame frame;
  ListBuilder made;
  for (const TreeVariable variable : variables) {
    made.add([&] { return compound("-", {integer_term(variable), variables_.get(variable)}); });
  }
  Record record(made.close());
  stored_.terms[key] = std::move(record);
}

void TickBindings::recall(NodeId parent, NodeId first, NodeId last) {
  for (const auto& [key, made] : stored_.range(Stored::Bindings, parent, first, last)) {
    const PlFrame frame;
    for_each_item(made.term(), [&](PlTerm pair) {
      restore_one(variables_.get(pair[1].as_uint32_t()), pair[2]);
    });
  }
}

void TickBindings::restore(const std::vector<TreeVariable>& variables, PlTerm values) const {
  auto variable = variables.begin();
  for_each_item(values, [&](PlTerm value) {
    if (variable != variables.end()) {
      restore_one(variables_.get(*variable++), value);
    }
  });
}

void TickBindings::forget(NodeId parent) {
  stored_.erase(stored_.range(Stored::Bindings, parent));
  if (const Node& node = tree_.program().node(parent); node.has(NodeTraits::KeepsSolution)) {
    stored_.erase(stored_.range(Stored::Solutions, parent));
    // True memory outlasts a halt, and is good only for the solution that it was made under.
    if (!node.has_true_memory) {
      stored_.take({Stored::Solution, parent});
    }
  }
}

void TickBindings::remember_for(NodeId clean_up) { remember(clean_up, tree_.shared_by(clean_up)); }

void TickBindings::begin_clean_up(NodeId clean_up) {
  clean_ups_.emplace_front(variables_);
  try {
    variables_ = TreeVariables(tree_.tree_variable_count());
    recall(tree_.program().node(clean_up).parent, clean_up, clean_up + 1);
  } catch (...) {
    end_clean_up();
    throw;
  }
}

void TickBindings::end_clean_up() noexcept {
  variables_ = clean_ups_.front().outer;
  clean_ups_.pop_front();
}

void TickBindings::begin_rounds() {
  if (has_variables()) {
    loop_starts_.emplace_front();
  }
}

void TickBindings::next_round() {
  if (has_variables()) {
    loop_starts_.front().rewind();
  }
}

void TickBindings::end_rounds() noexcept {
  if (has_variables()) {
    loop_starts_.pop_front();
  }
}

PlTerm TickBindings::term_at(TermRef reference) const {
  if (reference >= first_bound_term) {
    return variables_.get(static_cast<TreeVariable>(reference - first_bound_term));
  }
  return reference < 0 ? tree_.symbols().term(reference).term()
                       : blackboard_.stored().find(slot_key(reference)).term();
}

bool TickBindings::same_term(TermRef left, TermRef right) {
  if (left < first_bound_term && right < first_bound_term) {
    return blackboard_.same_term(left, right);
  }
  const PlFrame frame;
  return term_at(left) == term_at(right);
}

void TickBindings::store_term(TermRef slot, Sort sort, Cell value) {
  if (sort != Sort::Term || value < first_bound_term) {
    return blackboard_.store_term(slot, sort, value);
  }
  const PlFrame frame;
  Record term(term_at(value));
  blackboard_.stored().terms[slot_key(slot)] = std::move(term);
}

}  // namespace bt::swi
