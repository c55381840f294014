#include "verify/merger.hpp"

#include <algorithm>
#include <utility>

namespace bt::verify {
namespace {

using Progress = NodeTraits::Progress;

/// Where it is unknown, runs that took different ways to a child stay apart below it.
Progress progress_of(const Node& node) {
  const bool is_too_wide = node.progress == Progress::Ticked && node.child_count > word_bits;
  return is_too_wide ? Progress::Unknown : node.progress;
}

/// In a shorter one, ticking the children again costs no more than a checkpoint does.
bool is_long_chain(const Node& node) {
  constexpr std::uint32_t fewest_children = 6;
  return node.child_count >= fewest_children &&
         (node.kind == NodeKind::Sequence || node.kind == NodeKind::Selector ||
          node.kind == NodeKind::PreemptiveSelector);
}

}  // namespace

Merger::Merger(Budget& budget, const Program& program, Packing packing, Cell* frame,
               Choices& choices, ProbeObserver& probes)
    : program_(program),
      frame_(frame),
      choices_(choices),
      probes_(probes),
      packing_(std::move(packing)),
      contexts_(budget, 2 * word_bits),
      points_(budget, (1 + packing_.width()) * word_bits + probes.inputs().size()),
      key_(points_.width()),
      checkpoints_(&budget),
      rows_(&budget),
      precedes_decision_(program.nodes().size()) {}

void Merger::begin_state() {
  contexts_.clear();
  points_.clear();
  checkpoints_.clear();
}

void Merger::begin_run() {
  visits_.clear();
  visit_count_ = 0;
  clean_up_depth_ = 0;
  depth_at_entry_ = 0;

  while (!checkpoints_.empty() && !choices_.repeats(checkpoints_.back().depth)) {
    checkpoints_.pop_back();
  }
  way_back_.clear();
  for (Id id = static_cast<Id>(checkpoints_.size() - 1); id != no_id; id = checkpoints_[id].outer) {
    way_back_.push_back(id);
  }
}

void Merger::end_run() {
  note_decisions();
  abandon_if_seen(none);
}

void Merger::enter(NodeId node) {
  note_decisions();
  const Node& entered = program_.node(node);
  if (clean_up_depth_ > 0 || entered.parent != (visits_.empty() ? none : visits_.back().node)) {
    probes_.enter(node);
    ++clean_up_depth_;
    return;
  }
  last_entered_ = node;
  Id checkpoint = no_id;
  if (!visits_.empty()) {
    const Node& parent = program_.node(entered.parent);
    if (progress_of(parent) == Progress::Unknown) {
      visits_.back().progress = choices_.path_id();
    } else if (is_long_chain(parent) && way_back_.empty()) {
      add_checkpoint(entered);
    }
    checkpoint = visits_.back().checkpoint;
  }
  if (precedes_decision_[node] != 0) {
    abandon_if_seen(node);
  }
  probes_.enter(node);
  visits_.push_back({node, 0, visit_count_++, checkpoint});
}

void Merger::add_checkpoint(const Node& child) {
  const bool is_known = !checkpoints_.empty() && checkpoints_.back().visit_count == visit_count_;
  if (is_known || choices_.is_abandoned()) {
    return;
  }
  Visit& chain = visits_.back();
  const Id outer = visits_.size() > 1 ? visits_[visits_.size() - 2].checkpoint : no_id;
  chain.checkpoint = static_cast<Id>(checkpoints_.size());
  checkpoints_.push_back({chain.number, visit_count_, choices_.depth(), child.position, outer});
  rows_.resize(checkpoints_.size() * key_.size());
  pack(&rows_[chain.checkpoint * key_.size()]);
}

std::uint32_t Merger::first_child(NodeId /*chain*/, std::uint32_t position) {
  if (clean_up_depth_ > 0 || way_back_.empty() ||
      checkpoints_[way_back_.back()].chain_visit != visits_.back().number) {
    return position;
  }
  const Id id = visits_.back().checkpoint = way_back_.back();
  way_back_.pop_back();
  const Checkpoint& checkpoint = checkpoints_[id];
  const Word* row = &rows_[id * key_.size()];
  packing_.unpack(row + 1, frame_);
  for (std::size_t input = 0; input < probes_.inputs().size(); ++input) {
    probes_.inputs()[input] = test_bit(row + 1 + packing_.width(), input) ? 1 : 0;
  }
  visit_count_ = checkpoint.visit_count;
  choices_.skip_to(depth_at_entry_ = checkpoint.depth);
  return checkpoint.position;
}

void Merger::leave(NodeId node, Status status) {
  probes_.leave(node, status);
  if (clean_up_depth_ > 0) {
    --clean_up_depth_;
    return;
  }
  visits_.pop_back();
  if (visits_.empty()) {
    return;
  }
  Word& progress = visits_.back().progress;
  switch (progress_of(program_.node(visits_.back().node))) {
    case Progress::Tally:
      progress += pair_word(status == Status::Success ? 1 : 0, status == Status::Failure ? 1 : 0);
      break;
    case Progress::Rounds: ++progress; break;
    case Progress::Ticked: set_bit(&progress, program_.node(node).position); break;
    default: break;
  }
}

void Merger::note_decisions() {
  if (std::exchange(depth_at_entry_, choices_.depth()) != choices_.depth()) {
    precedes_decision_[last_entered_] = 1;
  }
}

void Merger::abandon_if_seen(NodeId node) {
  if (choices_.depth() == 0 || !choices_.is_new_path() || choices_.is_abandoned()) {
    return;
  }
  Id context = no_id;
  for (const Visit& visit : visits_) {
    if (visit.progress != 0) {
      const std::array<Word, 2> link{pair_word(context, visit.node), visit.progress};
      context = contexts_.intern(link.data()).id;
    }
  }
  pack(key_.data());
  key_[0] = pair_word(context, node);
  const Table::Entry point = points_.intern(key_.data());
  if (meetings_ != nullptr) {
    point.is_new ? meetings_->pass() : meetings_->join(point.id);
  }
  if (!point.is_new) {
    choices_.abandon();
  }
}

/// A word that is left free, then the cells, then the probes.
void Merger::pack(Word* row) const {
  std::fill_n(row, key_.size(), 0);
  packing_.pack(frame_, row + 1);
  for (std::size_t input = 0; input < probes_.inputs().size(); ++input) {
    if (probes_.inputs()[input] != 0) {
      set_bit(row + 1 + packing_.width(), input);
    }
  }
}

}  // namespace bt::verify
