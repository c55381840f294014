// How a HookWorld keeps, restores and undoes the bindings of a tree's variables.

#include "swi/hook_world.hpp"

namespace bt::swi {
namespace {

using Kept = Keepsakes::Kind;

/// Leaves `variable` as it is if this tick has bound or constrained it to something else.
void recall(PlTerm variable, PlTerm value) {
  if (PL_is_variable(raw(variable)) && !PL_is_attvar(raw(variable))) {
    check(PL_unify(raw(variable), raw(value)));
  } else {
    // PL_unify would leave the constraints to wake up in the next hook, and to fail it.
    call("system", "call", {compound("=", {variable, value})});
  }
}

}  // namespace

void HookWorld::bind_name(PlTerm name) {
  check(PL_unify(raw(tree_.name().instantiate(bindings_)), raw(name)));
}

void HookWorld::watch_bindings(NodeId child) {
  const Frame frame;
  const term_t value = check(PL_new_term_ref());
  std::vector<TreeVariable>& open = watched_.emplace_back();
  for (const TreeVariable variable : tree_.shared_by(child)) {
    bindings_.get(variable, value);
    if (!PL_is_ground(value)) {
      open.push_back(variable);
    }
  }
}

void HookWorld::stop_watching(NodeId child, bool remember) {
  const std::vector<TreeVariable> open = std::move(watched_.back());
  watched_.pop_back();
  const Keepsakes::Key key{Kept::Bindings, tree_.program().node(child).parent, child};
  kept_.take(key);
  if (!remember || open.empty()) {
    return;
  }
  const Frame frame;
  ListBuilder made;
  for (const TreeVariable variable : open) {
    made.add([&] { return compound("-", {integer_term(variable), bindings_.get(variable)}); });
  }
  kept_.terms.emplace(key, Record(made.close()));
}

void HookWorld::recall_bindings(NodeId parent, NodeId first, NodeId last) {
  const auto end = kept_.terms.lower_bound({Kept::Bindings, parent, last});
  for (auto entry = kept_.terms.lower_bound({Kept::Bindings, parent, first}); entry != end;
       ++entry) {
    guarded([&] {
      const Frame frame;
      for_each_item(entry->second.term(),
                    [&](PlTerm pair) { recall(bindings_.get(pair[1].as_uint32_t()), pair[2]); });
    });
  }
}

void HookWorld::forget_bindings(NodeId parent) {
  kept_.terms.erase(kept_.terms.lower_bound({Kept::Bindings, parent, 0}),
                    kept_.terms.lower_bound({Kept::Bindings, parent, none}));
}

void HookWorld::begin_rounds() {
  if (has_variables()) {
    loop_starts_.push_back(check(PL_open_foreign_frame()));
  }
}

void HookWorld::next_round() {
  if (has_variables()) {
    PL_rewind_foreign_frame(loop_starts_.back());
  }
}

void HookWorld::end_rounds() noexcept {
  if (has_variables()) {
    PL_close_foreign_frame(loop_starts_.back());
    loop_starts_.pop_back();
  }
}

}  // namespace bt::swi
