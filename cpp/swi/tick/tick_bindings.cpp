#include "swi/tick/tick_bindings.hpp"

#include "swi/prolog/callbacks.hpp"

namespace bt::swi {
namespace {

using Stored = StoredTerms::Kind;

/// The TermRef of the tree's first Prolog variable, far above the slots of any blackboard.
constexpr TermRef first_bound_term = TermRef{1} << 40;

/// Leaves `variable` as it is if this tick has bound or constrained it to something else.
void restore_one(PlTerm variable, PlTerm value) {
  if (variable.is_variable() && !is_constrained(variable)) {
    check(unify(variable, value));
  } else {
    // Unifying here would leave the constraints to wake up in the next hook, and to fail it.
    callback::unify_and_wake({variable, value});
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
  Record values = present_values(variables);
  stored_.terms[key] = std::move(values);
}

Record TickBindings::present_values(const std::vector<TreeVariable>& variables) const {
  const PlFrame frame;
  return Record(list_term(variables, [&](TreeVariable variable) {
    return compound("-", {integer_term(variable), variables_.get(variable)});
  }));
}

void TickBindings::restore_values(const Record& values) const {
  const PlFrame frame;
  for_each_item(values.term(),
                [&](PlTerm pair) { restore_one(variables_.get(pair[1].as_uint32_t()), pair[2]); });
}

void TickBindings::recall(NodeId parent, NodeId first, NodeId last) {
  for (const auto& [key, made] : stored_.range(Stored::Bindings, parent, first, last)) {
    restore_values(made);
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

void TickBindings::remember_for(NodeId clean_up) {
  PlFrame frame;
  for (const auto& [id, values] : set_aside_) {
    if (id == clean_up) {
      restore_values(values);
    }
  }
  remember(clean_up, tree_.shared_by(clean_up));
  frame.rewind();
  set_aside_.remove_if([&](const auto& each) { return each.first == clean_up; });
}

void TickBindings::set_aside_for(NodeId clean_up) {
  set_aside_.emplace_front(clean_up, present_values(tree_.shared_by(clean_up)));
}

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
  return blackboard_.term_at(reference).term();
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
  blackboard_.store(slot, Record(term_at(value)));
}

}  // namespace bt::swi
