#include "verify/merger.hpp"

#include "verify/relevance.hpp"

namespace bt::verify {
namespace {

using Progress = NodeTraits::Progress;

/// Where it is unknown, runs that took different ways to a child stay apart below it.
Progress progress_of(const Node& node) {
  const bool is_too_wide = node.progress == Progress::Ticked && node.child_count > word_bits;
  return is_too_wide ? Progress::Unknown : node.progress;
}

}  // namespace

Merger::Merger(Budget& budget, const Program& program, const FrameLayout& layout, const Cell* frame,
               Choices& choices, ProbeObserver& probes)
    : program_(program),
      frame_(frame),
      choices_(choices),
      probes_(probes),
      packing_(program, cells_within_tick(program, layout)),
      contexts_(budget, 2 * word_bits),
      points_(budget, (1 + packing_.width()) * word_bits + probes.inputs().size()),
      key_(points_.width()),
      precedes_decision_(program.nodes().size()) {}

void Merger::begin_state() {
  contexts_.clear();
  points_.clear();
}

void Merger::begin_run() {
  visits_.clear();
  clean_up_depth_ = 0;
  depth_at_entry_ = 0;
}

void Merger::end_run() {
  note_decisions();
  abandon_if_seen(none);
}

void Merger::enter(NodeId node) {
  probes_.enter(node);
  note_decisions();
  if (clean_up_depth_ > 0 ||
      (!visits_.empty() && program_.node(node).parent != visits_.back().node)) {
    ++clean_up_depth_;
    return;
  }
  last_entered_ = node;
  if (!visits_.empty() && progress_of(program_.node(visits_.back().node)) == Progress::Unknown) {
    visits_.back().progress = choices_.path_id();
  }
  if (precedes_decision_[node] != 0) {
    abandon_if_seen(node);
  }
  visits_.push_back({node, 0});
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
  if (choices_.depth() == 0 || !choices_.is_on_new_ground() || choices_.is_abandoned()) {
    return;
  }
  Id context = no_id;
  for (const Visit& visit : visits_) {
    if (visit.progress != 0) {
      const std::array<Word, 2> link{pair_word(context, visit.node), visit.progress};
      context = contexts_.intern(link.data()).id;
    }
  }
  std::fill(key_.begin(), key_.end(), 0);
  key_[0] = pair_word(context, node);
  packing_.pack(frame_, &key_[1]);
  for (std::size_t input = 0; input < probes_.inputs().size(); ++input) {
    if (probes_.inputs()[input] != 0) {
      set_bit(&key_[1 + packing_.width()], input);
    }
  }
  if (!points_.intern(key_.data()).is_new) {
    choices_.abandon();
  }
}

}  // namespace bt::verify
