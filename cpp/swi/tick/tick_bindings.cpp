#include "swi/tick/tick_bindings.hpp"

#include "swi/prolog/callbacks.hpp"

namespace bt::swi {
namespace {

using Stored = StoredTerms::Kind;

/// Leaves `variable` as it is if this tick has bound or constrained it to something else.
void restore(PlTerm variable, PlTerm value) {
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

void TickBindings::stop_watching(NodeId child, bool remember) {
  const std::vector<TreeVariable> open = std::move(watches_.back().open);
  watches_.pop_back();
  const StoredTerms::Key key{Stored::Bindings, tree_.program().node(child).parent, child};
  stored_.take(key);
  if (!remember || open.empty()) {
    return;
  }
  const PlFrame frame;
  ListBuilder made;
  for (const TreeVariable variable : open) {
    made.add([&] { return compound("-", {integer_term(variable), variables_.get(variable)}); });
  }
  stored_.terms.emplace(key, Record(made.close()));
}

void TickBindings::recall(NodeId parent, NodeId first, NodeId last) {
  const auto end = stored_.terms.lower_bound({Stored::Bindings, parent, last});
  for (auto entry = stored_.terms.lower_bound({Stored::Bindings, parent, first}); entry != end;
       ++entry) {
    const PlFrame frame;
    for_each_item(entry->second.term(),
                  [&](PlTerm pair) { restore(variables_.get(pair[1].as_uint32_t()), pair[2]); });
  }
}

void TickBindings::forget(NodeId parent) {
  stored_.terms.erase(stored_.terms.lower_bound({Stored::Bindings, parent, 0}),
                      stored_.terms.lower_bound({Stored::Bindings, parent, none}));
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

bool TickBindings::same_term(TermRef left, TermRef right) {
  return blackboard_.same_term(left, right);
}

void TickBindings::store_term(TermRef slot, Sort sort, Cell value) {
  blackboard_.store_term(slot, sort, value);
}

}  // namespace bt::swi
