#include "verify/explorer.hpp"

#include <algorithm>

namespace bt::verify {

Explorer::Explorer(Budget& budget, System& system, bool keeps_edges)
    : budget_(budget),
      system_(system),
      keeps_edges_(keeps_edges),
      states_(budget, system.state_bits()),
      labels_(budget, system.atom_count()),
      graph_(budget),
      parents_(&budget),
      first_steps_(&budget),
      row_width_(states_.width() + labels_.width()),
      pending_rows_(&budget) {}

bool Explorer::advance() {
  if (states_.size() == 0) {
    pending_rows_.resize(batch_size * row_width_);
    system_.initial_states(*this);
    flush();
    graph_.set_initial_count(states_.size());
  }
  const std::size_t enough = tick_count_ + batch_size;
  while (next_source_ < states_.size() && tick_count_ + pending_count_ < enough) {
    source_ = next_source_++;
    if (!system_.ticks(states_.row(source_), *this)) {
      failed_state_ = source_;
      flush();
      return false;
    }
  }
  flush();
  close_nodes_before(next_source_);
  return next_source_ < states_.size();
}

bool Explorer::add(const Word* row) {
  Word* copy = &pending_rows_[pending_count_ * row_width_];
  for (std::size_t i = 0; i < row_width_; ++i) {
    copy[i] = row[i];
  }
  const Table::Hash hash = states_.hash(row);
  states_.prefetch_slot(hash);
  pending_[pending_count_++] = {source_, hash};
  if (pending_count_ == batch_size) {
    flush();
  }
  return true;
}

void Explorer::flush() {
  for (std::size_t i = 0; i < pending_count_; ++i) {
    states_.prefetch_row(pending_[i].hash);
  }
  for (std::size_t i = 0; i < pending_count_; ++i) {
    const Word* row = &pending_rows_[i * row_width_];
    const Id source = pending_[i].source;
    const Id target = intern_state(row, pending_[i]);
    if (source == no_id) {
      continue;
    }
    ++tick_count_;
    const Table::Entry label = labels_.intern(row + states_.width());
    if (label.is_new) {
      first_steps_.push_back({source, target, label.id});
    }
    if (keeps_edges_) {
      add_edge(source, {target, label.id});
    }
  }
  pending_count_ = 0;
}

Id Explorer::intern_state(const Word* row, Pending pending) {
  const Table::Entry state = states_.intern(row, pending.hash);
  if (state.is_new) {
    if (state.id >= budget_.limits().states) {
      throw LimitReached(Limit::States);
    }
    parents_.push_back(pending.source);
  }
  return state.id;
}

// A repeated edge costs memory and nothing else, so a small cache that catches most will do.
void Explorer::add_edge(Id source, Edge edge) {
  close_nodes_before(source);
  const Id mixed = (edge.target + edge.label * 0x85EBCA6BU) * 0x9E3779B1U;
  Id& recent = recent_edges_[mixed >> (32U - recent_bits)];
  const IdRange open = graph_.open_edges();
  if (recent >= open.first && recent < open.last && graph_.edge(recent).target == edge.target &&
      graph_.edge(recent).label == edge.label) {
    return;
  }
  recent = open.last;
  graph_.add_edge(edge);
}

void Explorer::close_nodes_before(Id node) {
  while (keeps_edges_ && graph_.closed_count() < node) {
    graph_.close_node();
  }
}

std::vector<Step> Explorer::steps_to(Id state) const {
  std::vector<Step> steps;
  for (Id at = state; parents_[at] != no_id; at = parents_[at]) {
    steps.push_back({parents_[at], at, no_id});
  }
  std::reverse(steps.begin(), steps.end());
  return steps;
}

}  // namespace bt::verify
