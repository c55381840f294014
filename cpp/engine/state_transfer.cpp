#include "engine/state_transfer.hpp"

#include <algorithm>
#include <iterator>

namespace bt {
namespace {

bool is_clean_up(const Program& program, const Node& node) {
  return node.parent != none && node.position == 0 &&
         program.node(node.parent).kind == NodeKind::OnHalt;
}

/// What a parent's Running cell holds while this child runs.
Cell mark_for(const Node& parent, const Node& child) {
  return parent.has(NodeTraits::RunsOneChild) ? child.position + 1 : 1;
}

}  // namespace

std::vector<NodeId> running_outside_clean_ups(const Program& program, const Cell* cells) {
  std::vector<NodeId> active;
  for (NodeId id = 0; id < program.nodes().size();) {
    const Node& node = program.node(id);
    if (node.may_run && cells[node.running] != 0 && !is_clean_up(program, node)) {
      active.push_back(id++);
    } else {
      id = node.end;
    }
  }
  return active;
}

NodeMatch::NodeMatch(const Program& from, const Program& to)
    : from_(from),
      to_(to),
      new_ids_(from.nodes().size(), none),
      old_ids_(to.nodes().size(), none) {}

void NodeMatch::add(NodeId old_id, NodeId new_id) {
  new_ids_[old_id] = new_id;
  old_ids_[new_id] = old_id;
}

void NodeMatch::add_new_binder(NodeId step, NodeId last_user) {
  new_binders_.emplace_back(step, last_user);
}

bool NodeMatch::can_resume_at(const Node& child) const {
  return std::none_of(new_binders_.begin(), new_binders_.end(), [&](const auto& binder) {
    const auto [step, last_user] = binder;
    return to_.node(step).parent == child.parent && step < child.id && child.id <= last_user;
  });
}

NodeId NodeMatch::nearest(NodeId old_id) const {
  while (old_id != none && new_ids_[old_id] == none) {
    old_id = from_.node(old_id).parent;
  }
  return old_id == none ? Program::root : new_ids_[old_id];
}

const Node& NodeMatch::heir(const Node& old_child, const Node& new_parent) const {
  for (std::uint32_t back = 0; back <= old_child.position; ++back) {
    const Node& sibling = from_.child(from_.node(old_child.parent), old_child.position - back);
    for (NodeId below = sibling.id; below < sibling.end; ++below) {
      if (NodeId id = new_ids_[below]; id > new_parent.id && id < new_parent.end) {
        while (to_.node(id).parent != new_parent.id) {
          id = to_.node(id).parent;
        }
        const std::uint32_t position = to_.node(id).position + (back == 0 ? 0 : 1);
        return to_.child(new_parent, std::min(position, new_parent.child_count - 1));
      }
    }
  }
  return to_.child(new_parent, new_parent.kind == NodeKind::OnHalt ? old_child.position : 0);
}

StateTransfer::StateTransfer(const NodeMatch& match, const Cell* from, Cell* to,
                             const std::function<bool(const Node&)>& can_move)
    : match_(match), from_(from), to_(to), moved_(match.from().nodes().size()) {
  const Program& program = match.from();
  const std::vector<NodeId> active = running_outside_clean_ups(match_.from(), from_);
  std::vector<bool> holds_kept_tip(program.nodes().size());
  std::vector<NodeId> tips;
  std::copy_if(active.begin(), active.end(), std::back_inserter(tips),
               [&](NodeId id) { return is_tip(program.node(id)); });
  // Where two cannot both go on, a leaf comes before a node whose children have stopped.
  std::stable_partition(tips.begin(), tips.end(),
                        [&](NodeId id) { return program.node(id).child_count == 0; });
  for (const NodeId id : tips) {
    const bool kept = can_move(program.node(id)) && mark_running(program.node(id));
    (kept ? kept_tips_ : lost_tips_).push_back(id);
    for (NodeId above = id; kept && above != none; above = program.node(above).parent) {
      holds_kept_tip[above] = true;
    }
  }
  // A node that is still there goes on without its tips, but an on_halt has then been cut short.
  for (const NodeId id : active) {
    const Node& old = program.node(id);
    if (!holds_kept_tip[id] && (to_halt_.empty() || id >= program.node(to_halt_.back()).end) &&
        (is_tip(old) || match.new_id(id) == none || old.has(NodeTraits::TicksWhenHalted))) {
      to_halt_.push_back(id);
    }
  }
}

bool StateTransfer::was_running(const Node& old) const {
  return old.may_run && from_[old.running] != 0;
}

bool StateTransfer::is_tip(const Node& old) const {
  for (std::uint32_t i = 0; i < old.child_count; ++i) {
    if (const Node& child = match_.from().child(old, i);
        was_running(child) && !is_clean_up(match_.from(), child)) {
      return false;
    }
  }
  return true;
}

/// Marks the partner and its ancestors as running, if they all can be.
bool StateTransfer::mark_running(const Node& old) {
  const Program& program = match_.to();
  if (match_.new_id(old.id) == none || !program.node(match_.new_id(old.id)).may_run) {
    return false;
  }
  const Node& node = program.node(match_.new_id(old.id));
  Cell mark = to_[node.running];
  if (const auto position = static_cast<std::uint32_t>(from_[old.running] - 1);
      mark == 0 && node.has(NodeTraits::RunsOneChild) && position < old.child_count) {
    const Node& heir = match_.heir(match_.from().child(old, position), node);
    if (!match_.can_resume_at(heir)) {
      return false;
    }
    mark = mark_for(node, heir);
  }
  for (const Node* below = &node; below->parent != none; below = &program.node(below->parent)) {
    if (!can_run_child(program.node(below->parent), *below)) {
      return false;
    }
  }
  for (const Node* below = &node; below->parent != none; below = &program.node(below->parent)) {
    const Node& parent = program.node(below->parent);
    to_[parent.running] = mark_for(parent, *below);
  }
  to_[node.running] = mark == 0 ? 1 : mark;
  return true;
}

bool StateTransfer::can_run_child(const Node& parent, const Node& child) const {
  if (!parent.may_run || is_clean_up(match_.to(), child) || !match_.can_resume_at(child)) {
    return false;
  }
  if (to_[parent.running] != 0) {
    return to_[parent.running] == mark_for(parent, child);
  }
  if (const NodeId old = match_.old_id(parent.id);
      old != none && was_running(match_.from().node(old))) {
    return true;
  }
  // It joins in the middle, so it must need nothing from its start, and skip no child.
  return parent.limit_cell == none && !parent.has(NodeTraits::KeepsSolution) &&
         !parent.has(NodeTraits::Draws) &&
         (parent.memory == Memory::None || mark_for(parent, child) == 1);
}

void StateTransfer::copy(Time now) {
  const Program& old_program = match_.from();
  // Marked afresh, since a halt hook that throws halts the tips that were to be kept.
  for (const Node& node : match_.to().nodes()) {
    set(node.running, 0);
  }
  const std::vector<NodeId> active = running_outside_clean_ups(match_.from(), from_);
  for (const NodeId id : kept_tips_) {
    moved_[id] = was_running(old_program.node(id)) && mark_running(old_program.node(id));
  }
  for (auto id = active.rbegin(); id != active.rend(); ++id) {
    moved_[*id] = mark_running(old_program.node(*id));
  }
  for (const Node& node : match_.to().nodes()) {
    const NodeId old = match_.old_id(node.id);
    const bool runs = node.may_run && to_[node.running] != 0;
    if (old != none && !runs && !was_running(old_program.node(old))) {
      moved_[old] = true;
    }
    if (old != none && moved_[old]) {
      copy_memory(old_program.node(old), node);
    } else if (runs && !node.has(NodeTraits::KeptUntilReset)) {
      set(node.timer, now);
      set(node.latch, 1);  // a delay's child is running already
    }
  }
}

void StateTransfer::copy_memory(const Node& old, const Node& node) {
  const auto keep = [&](CellIndex Node::*cell) {
    if (old.*cell != none) {
      set(node.*cell, from_[old.*cell]);
    }
  };
  keep(&Node::count);
  keep(&Node::timer);
  if (node.kind != NodeKind::OneShot || node.latches == old.latches) {
    keep(&Node::latch);
  }
  if (!node.has(NodeTraits::OwnsCleanUp)) {  // whose clean-up may stay with the old tree
    keep(&Node::stopping);
  }
  if (was_running(old) || old.timer_is_set(from_)) {
    set(node.limit_cell, old.limit == NodeSpec::forever ? highest_cell : old.limit_in(from_));
  }
  if (node.resume != none && to_[node.running] != 0) {
    to_[node.resume] = to_[node.running] - 1;
  } else if (node.resume != none && old.resume != none && from_[old.resume] != 0) {
    const Node& child = match_.from().child(old, static_cast<std::uint32_t>(from_[old.resume]));
    const Node& heir = match_.heir(child, node);
    to_[node.resume] = match_.can_resume_at(heir) ? heir.position : 0;
  }
  const bool keeps_marks = was_running(old) || node.memory == Memory::True;
  for (std::uint32_t i = 0; keeps_marks && i < node.child_count; ++i) {
    const Node& child = match_.to().child(node, i);
    set(child.weight_cell, from_real(1));
    if (const NodeId id = match_.old_id(child.id);
        id != none && match_.from().node(id).parent == old.id) {
      const Node& former = match_.from().node(id);
      set(child.done, former.done == none ? 0 : from_[former.done]);
      set(child.weight_cell,
          former.weight_cell == none ? from_real(former.weight) : from_[former.weight_cell]);
    }
  }
}

/// A value past the cell's range, as a count past a lowered limit is, becomes the nearest in it.
void StateTransfer::set(CellIndex cell, Cell value) {
  if (cell != none) {
    const CellInfo& info = match_.to().cells()[cell];
    to_[cell] = std::clamp(value, info.low, info.high);
  }
}

}  // namespace bt
