#include "swi/agent/upgrade.hpp"

#include <set>
#include <utility>

#include "swi/agent/former_tree.hpp"
#include "swi/agent/tree_variable_match.hpp"
#include "swi/prolog/c_stack.hpp"

namespace bt::swi {
namespace {

using Stored = StoredTerms::Kind;

bool is_kept_outside(const Group& group, VariableId id) {
  return group.is_linked() && group.tree()->program().variables()[id].is_shared();
}

/// The upgrade of one group.
class Upgrade {
 public:
  /// `plan` is `plan(Program, Values, Seed, NodePairs, VariablePairs, Undeclared)`.
  Upgrade(const std::shared_ptr<Group>& old, PlTerm plan);

  void halt_what_is_lost(std::size_t agent);
  void match_members();
  void copy_shared_variables();
  /// Leaves the old group as it is, since it may throw.
  void copy(std::size_t agent, Time now);
  /// Takes from the old group what now runs in the new one. It calls no Prolog, and so cannot fail.
  void hand_over();

  [[nodiscard]] const std::shared_ptr<Group>& successor() const { return next_; }
  [[nodiscard]] PlTerm dropped() const;

 private:
  using Recompiled = std::vector<std::pair<Plan*, std::shared_ptr<const Tree>>>;

  StateTransfer transfer_for(std::size_t agent, Cell* cells);
  bool recompile(Plan& plan, Recompiled& found) const;
  void copy_variables(std::size_t agent);
  void copy_entry(std::size_t agent, PlTerm key, PlTerm value);
  void copy_terms(std::size_t agent, const StateTransfer& transfer);
  void copy_bindings(const StoredTerms::Key& key, const Record& made, StoredTerms& stored) const;
  void bind_clean_up(std::size_t agent, const Node& on_halt);
  void recompile_plans(std::size_t agent, const StateTransfer& transfer);
  void note_forgotten(std::size_t agent);

  Group& old_;
  Ticker::IsReplaced is_kept_;
  std::shared_ptr<Group> next_;
  std::shared_ptr<FormerTree> former_;
  const NodeMatch& match_;
  std::vector<std::pair<VariableId, Record>> undeclared_;  ///< in the new tree, with their keys
  TreeVariableMatch tree_variables_;
  std::vector<Cell> scratch_;
  std::vector<std::pair<std::size_t, StoredTerms::Key>> copied_terms_;  ///< with their agents
  std::vector<std::pair<std::size_t, NodeId>> moving_plans_;
  Recompiled recompiled_;
  std::set<std::pair<std::string_view, std::uint32_t>> dropped_;
  std::map<std::string, Record> dropped_keys_;
};

/// The variables of the new tree that have a partner in the old one.
Ticker::IsReplaced kept_variables(PlTerm plan) {
  std::set<VariableId> kept;
  for_each_item(plan[5], [&](PlTerm pair) { kept.insert(read_id(pair[2])); });
  return [kept = std::move(kept)](VariableId id) { return kept.count(id) != 0; };
}

std::shared_ptr<Group> new_group(Group& old, PlTerm plan, const Ticker::IsReplaced& is_kept) {
  Group::Options options = old.options();
  options.values = Record(plan[2]);
  options.seed = plan[3].as_int64_t();
  return std::make_shared<Group>(tree_blob.get(plan[1]), old.population().size(), options, is_kept);
}

void move_listeners(Group& from, Group& to, std::size_t agent) {
  for (auto& listener : std::exchange(from.extras(agent).listeners, {})) {
    (listener->follow_to(to.tree()) ? to : from).extras(agent).listeners.push_back(listener);
  }
}

Upgrade::Upgrade(const std::shared_ptr<Group>& old, PlTerm plan)
    : old_(*old),
      is_kept_(kept_variables(plan)),
      next_(new_group(*old, plan, is_kept_)),
      former_(std::make_shared<FormerTree>(old, next_->tree()->program())),
      match_(former_->match),
      tree_variables_(*old->tree(), *next_->tree()) {
  for_each_item(plan[4], [&](PlTerm pair) {
    const NodeId old_id = read_id(pair[1]);
    const NodeId new_id = read_id(pair[2]);
    former_->match.add(old_id, new_id);
    tree_variables_.add_nodes(old_id, new_id);
  });
  for_each_item(plan[5], [&](PlTerm pair) {
    former_->variables.emplace_back(read_id(pair[1]), read_id(pair[2]));
  });
  for_each_item(plan[6],
                [&](PlTerm pair) { undeclared_.emplace_back(read_id(pair[1]), Record(pair[2])); });
  tree_variables_.find_new_binders(former_->match);
}

StateTransfer Upgrade::transfer_for(std::size_t agent, Cell* cells) {
  return {match_, old_.population().cells(agent), cells, [&](const Node& tip) {
            if (tip.kind != NodeKind::CallTree) {
              return true;
            }
            std::map<NodeId, Plan>& plans = old_.extras(agent).stored.plans;
            Recompiled unused;
            return plans.count(tip.id) == 0 || recompile(plans.at(tip.id), unused);
          }};
}

/// A plan goes on only if the new tree makes the same nodes of it, and of the plans inside it.
bool Upgrade::recompile(Plan& plan, Recompiled& found) const {
  require_c_stack(1);
  const PlFrame frame;
  const std::optional<Plan> fresh = new_plan(*next_->tree(), plan.term.term(), PlTerm_var());
  if (!fresh || fresh->cells.size() != plan.cells.size() ||
      !callback::same_nodes({plan.tree->model(), fresh->tree->model()})) {
    return false;
  }
  found.emplace_back(&plan, fresh->tree);
  return std::all_of(plan.stored.plans.begin(), plan.stored.plans.end(),
                     [&](auto& inner) { return recompile(inner.second, found); });
}

void Upgrade::halt_what_is_lost(std::size_t agent) {
  if (old_.has_extras(agent) && old_.extras(agent).owes_halts) {
    old_.make_owed_halts(agent);
  }
  // What can be kept depends on what runs, so after each halt the question is asked again.
  for (bool is_first = true;; is_first = false) {
    scratch_.assign(match_.to().cell_count(), 0);
    const StateTransfer transfer = transfer_for(agent, scratch_.data());
    for (const NodeId tip : transfer.lost_tips()) {
      if (is_first || match_.from().node(tip).child_count == 0) {
        dropped_.emplace("halted", tip);
      }
    }
    if (transfer.to_halt().empty()) {
      return;
    }
    old_.halt_nodes(agent, transfer.to_halt());
  }
}

void Upgrade::copy(std::size_t agent, Time now) {
  const PlFrame frame;
  Cell* const cells = next_->population().cells(agent);
  note_forgotten(agent);
  copy_variables(agent);
  StateTransfer transfer = transfer_for(agent, cells);
  transfer.copy(now);
  if (match_.from().draws() && match_.to().draws()) {
    cells[match_.to().code().generator] =
        old_.population().cells(agent)[match_.from().code().generator];
  }
  next_->population().set_outcome(agent, old_.population().outcome(agent));
  if (old_.has_extras(agent)) {
    next_->extras(agent).halt_count = old_.extras(agent).halt_count;
    copy_terms(agent, transfer);
    for (const NodeId id : match_.to().clean_up_owners()) {
      if (const Node& owner = match_.to().node(id);
          owner.kind == NodeKind::OnHalt && owner.may_run && cells[owner.running] != 0) {
        bind_clean_up(agent, owner);
      }
    }
    recompile_plans(agent, transfer);
  }
}

void Upgrade::hand_over() {
  for (const auto& [agent, key] : copied_terms_) {
    old_.extras(agent).stored.take(key);
  }
  for (auto& [plan, tree] : recompiled_) {
    plan->tree = std::move(tree);
  }
  for (const auto& [agent, call] : moving_plans_) {
    auto plan = old_.extras(agent).stored.plans.extract(call);
    plan.key() = match_.new_id(call);
    next_->extras(agent).stored.plans.insert(std::move(plan));
    next_->population().cells(agent)[match_.to().node(match_.new_id(call)).stopping] =
        std::exchange(old_.population().cells(agent)[match_.from().node(call).stopping], 0);
  }
  for (std::size_t agent = 0; agent < old_.population().size(); ++agent) {
    Cell* const cells = old_.population().cells(agent);
    for (const NodeId id : running_outside_clean_ups(match_.from(), cells)) {
      cells[match_.from().node(id).running] = 0;
    }
    former_->report(*next_, agent);
    if (old_.has_extras(agent)) {
      move_listeners(old_, *next_, agent);
    }
  }
}

void Upgrade::note_forgotten(std::size_t agent) {
  const Cell* const cells = old_.population().cells(agent);
  for (const Node& node : match_.from().nodes()) {
    const CellIndex memory = node.has(NodeTraits::KeptUntilReset) ? node.latch : node.resume;
    if (memory != none && cells[memory] != 0 && match_.new_id(node.id) == none) {
      dropped_.emplace("forgotten", node.id);
    }
  }
}

void Upgrade::match_members() {
  const std::size_t places = old_.population().size();
  if (places != next_->population().size()) {
    next_ = std::make_shared<Group>(next_->tree(), places, next_->options(), is_kept_);
  }
  next_->population().take_places_from(old_.population());
}

/// What a world keeps stays as it is. A member's own variable has no value for all to share.
void Upgrade::copy_shared_variables() {
  for (const auto& [old_id, new_id] : former_->variables) {
    const PlFrame frame;
    if (!is_kept_outside(*next_, new_id)) {
      continue;
    }
    if (!is_kept_outside(old_, old_id) ||
        (next_->own_keeper() != nullptr &&
         !next_->shared_variables().set_if_fits(new_id, old_.shared_variables().value(old_id)))) {
      dropped_.emplace("variable", old_id);
    }
  }
}

void Upgrade::copy_variables(std::size_t agent) {
  const Blackboard from = old_.variables(agent);
  Blackboard to = next_->variables(agent);
  for (const auto& [old_id, new_id] : former_->variables) {
    if (!is_kept_outside(*next_, new_id) && !to.set_if_fits(new_id, from.value(old_id))) {
      dropped_.emplace("variable", old_id);
    }
  }
  for (const auto& [id, key] : undeclared_) {
    if (is_kept_outside(old_, id)) {
      dropped_.emplace("variable", id);
    } else {
      copy_entry(agent, key.term(), from.value(id));
    }
  }
  if (old_.has_extras(agent)) {
    for (const auto& entry : old_.extras(agent).stored.entries) {
      const PlFrame frame;
      const PlTerm setting = entry.second.term();
      copy_entry(agent, setting[1], setting[2]);
    }
  }
}

void Upgrade::copy_entry(std::size_t agent, PlTerm key, PlTerm value) {
  const std::optional<VariableId> id = next_->tree()->find_variable(key);
  if (!id && next_->tree()->is_open() && name_of(key) != "local") {
    next_->blackboard(agent).set(key, value);
  } else if (!id || is_kept_outside(*next_, *id) ||
             !next_->variables(agent).set_if_fits(*id, value)) {
    dropped_keys_.try_emplace(canonical_text(key), key);
  }
}

void Upgrade::copy_terms(std::size_t agent, const StateTransfer& transfer) {
  StoredTerms& to = next_->extras(agent).stored;
  for (const auto& [key, term] : old_.extras(agent).stored.terms) {
    if (key.kind == Stored::Variable || !transfer.has_moved(key.owner)) {
      continue;
    }
    if (key.kind == Stored::Bindings) {
      copy_bindings(key, term, to);
    } else {
      to.terms[{key.kind, match_.new_id(key.owner), key.child}] = term;
      copied_terms_.emplace_back(agent, key);
    }
  }
  // A named action may have other arguments now, but a halt gets those that it was ticked with.
  for (const Node& node : match_.from().nodes()) {
    if (node.kind == NodeKind::Action && transfer.has_moved(node.id) &&
        old_.tree()->pattern(node.id).variables().empty()) {
      const Node& heir = match_.to().node(match_.new_id(node.id));
      if (next_->population().cells(agent)[heir.running] != 0) {
        to.terms.try_emplace({Stored::Action, heir.id},
                             old_.tree()->pattern(node.id).instantiate(TreeVariables(0)));
      }
    }
  }
}

void Upgrade::copy_bindings(const StoredTerms::Key& key, const Record& made,
                            StoredTerms& stored) const {
  const PlFrame frame;
  const Node& owner = match_.to().node(match_.new_id(key.owner));
  if (!owner.keeps_bindings) {
    return;
  }
  const StoredTerms::Key new_key{key.kind, owner.id,
                                 match_.heir(match_.from().node(key.child), owner).id};
  ListBuilder list;
  if (const Record earlier = stored.find(new_key); !earlier.empty()) {
    for_each_item(earlier.term(), [&](PlTerm pair) { list.add([&] { return pair; }); });
  }
  for_each_item(made.term(), [&](PlTerm pair) {
    if (const TreeVariable variable = tree_variables_.partner(pair[1].as_uint32_t());
        variable != none) {
      list.add([&] { return compound("-", {integer_term(variable), pair[2]}); });
    }
  });
  Record record(list.close());
  stored.terms[new_key] = std::move(record);
}

/// An edited clean-up may use other variables, and may begin before its child is ticked again. It
/// gets the values that the running nodes above and below it have kept.
void Upgrade::bind_clean_up(std::size_t agent, const Node& on_halt) {
  const Node& clean_up = match_.to().child(on_halt, 0);
  if (!clean_up.shares_bindings) {
    return;
  }
  const PlFrame frame;
  const Tree& tree = *next_->tree();
  Blackboard blackboard = next_->blackboard(agent);
  TickBindings bindings(blackboard, blackboard.stored());
  bindings.recall(on_halt.id, 0, none);
  for (const auto& [key, term] : blackboard.stored().terms) {
    if (key.kind == Stored::Variable) {
      continue;
    }
    const Node& node = match_.to().node(key.owner);
    if (node.id >= on_halt.end || node.end <= on_halt.id || !node.may_run ||
        blackboard.cells()[node.running] == 0) {
      continue;
    }
    if (key.kind == Stored::Bindings) {
      bindings.recall(node.id, key.child, key.child + 1);
    } else if (key.kind == Stored::Solution) {
      bindings.restore(tree.pattern(node.id).variables(), term.term());
    } else if (key.kind == Stored::Action) {
      const PlTerm action = tree.pattern(node.id).instantiate(bindings.variables());
      callback::unify_and_wake({action, term.term()});
    }
  }
  bindings.remember_for(clean_up.id);
}

void Upgrade::recompile_plans(std::size_t agent, const StateTransfer& transfer) {
  for (auto& [call, plan] : old_.extras(agent).stored.plans) {
    if (Recompiled found; transfer.has_moved(call) && recompile(plan, found)) {
      recompiled_.insert(recompiled_.end(), found.begin(), found.end());
      moving_plans_.emplace_back(agent, call);
    }
  }
}

PlTerm Upgrade::dropped() const {
  ListBuilder list;
  for (const auto& each : dropped_) {
    list.add([&] { return compound(each.first.data(), {id_term(each.second)}); });
  }
  for (const auto& each : dropped_keys_) {
    list.add([&] { return compound("key", {each.second.term()}); });
  }
  return list.close();
}

}  // namespace

FirstError upgrade(std::shared_ptr<Group>& group, PlTerm dropped) {
  const Group::Options& options = group->options();
  const PlTerm origin =
      compound("origin", {options.name.term(), options.values.term(), integer_term(options.seed)});
  const PlTerm_var plan;
  check(callback::upgrade_plan({tree_blob.make(group->tree()), origin, plan}));
  FirstError error;
  if (tree_blob.get(plan[1]) == group->tree()) {
    check(unify(dropped, nil_term()));
    return error;
  }
  Upgrade upgrade(group, plan);
  TickClock clock(options.clock);
  const Time now = upgrade.successor()->tree()->program().is_timed() ? clock.now() : 0;
  const std::size_t size = group->population().size();
  for (std::size_t agent = 0; agent < size; ++agent) {
    // After a halt hook's error nothing is left to halt. Another error may have come before the
    // halts, and the upgrade must not go on without them.
    if (group->population().is_living(agent) &&
        !error.attempt(agent, [&] { upgrade.halt_what_is_lost(agent); })) {
      upgrade.halt_what_is_lost(agent);
    }
    handle_signals();
  }
  group->end_round(error);  // a clean-up may have spawned or died
  upgrade.match_members();
  upgrade.copy_shared_variables();
  for (std::size_t agent = 0; agent < group->population().size(); ++agent) {
    if (group->population().is_living(agent)) {
      upgrade.copy(agent, now);
    }
    handle_signals();
  }
  upgrade.hand_over();
  const std::shared_ptr<Group> old = std::exchange(group, upgrade.successor());
  for (std::size_t agent = 0; agent < group->population().size(); ++agent) {
    if (old->has_extras(agent)) {
      error.attempt(agent, [&] { old->drop_listeners(agent); });
    }
  }
  check(unify(dropped, upgrade.dropped()));
  return error;
}

}  // namespace bt::swi
