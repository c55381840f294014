#include "verify/tree_system.hpp"

#include <algorithm>
#include <limits>

namespace bt::verify {
namespace {

/// Merging slows a run down, so it waits until a state has shown that it has many. But a custom
/// node, or one over open solutions, may go round without end, and only merging stops that.
std::size_t first_merged_run(const Program& program, bool merges) {
  constexpr std::size_t runs_before_merging = 12;
  const auto may_go_round = [](const Node& node) {
    return node.kind == NodeKind::Custom || node.kind == NodeKind::ForSome ||
           node.kind == NodeKind::ForEach;
  };
  if (!merges) {
    return std::numeric_limits<std::size_t>::max();
  }
  return std::any_of(program.nodes().begin(), program.nodes().end(), may_go_round)
             ? 0
             : runs_before_merging;
}

}  // namespace

TreeSystem::TreeSystem(Budget& budget, const Program& program, const Atoms& atoms, Terms& terms,
                       const Options& options)
    : budget_(budget),
      program_(program),
      hooks_(options.hooks),
      atom_count_(atoms.tests.size()),
      layout_(program),
      timers_(program, options.period),
      propositions_(program, layout_.size(), atoms.tests),
      relevance_(program, layout_, propositions_,
                 {hooks_ != nullptr, options.period.has_value(), options.drops_irrelevant_cells,
                  options.idle_variables, atoms.probes}),
      packing_(program, timers_, relevance_.between_ticks),
      copier_(relevance_.at_start),
      frames_(std::size_t{2} * layout_.size()),
      saved_(layout_.size()),
      row_(packing_.width() + words_for(atom_count_)),
      terms_(budget, terms),
      tree_choices_(budget),
      environment_choices_(budget),
      tree_decider_(budget, tree_choices_, options.period),
      environment_decider_(budget, environment_choices_, options.period),
      frame_terms_(layout_, frame(), terms_),
      open_leaves_(program, tree_decider_, frame_terms_, options.odds),
      probes_(program, atoms, options.notes_coverage),
      merger_(budget, program, Packing(program, timers_, relevance_.within_tick), frame(),
              tree_choices_, probes_),
      first_merged_run_(first_merged_run(program, options.merges)),
      workspace_(program.new_workspace()),
      plain_ticker_(program, host(tree_decider_), workspace_),
      watched_ticker_(program, host(tree_decider_), workspace_, &probes_),
      merging_ticker_(program, host(tree_decider_), workspace_, &merger_),
      routines_(program.code(), host(environment_decider_), workspace_),
      atom_workspace_(propositions_.code()),
      atoms_(propositions_.code(), host(environment_decider_), atom_workspace_) {
  routines_.set_state(frame());
  atoms_.set_state(frame());
  atoms_.set_inputs(probes_.inputs().data());
}

std::vector<Choices::Point> TreeSystem::path() const {
  std::vector<Choices::Point> path;
  copy_path(path);
  return path;
}

void TreeSystem::copy_path(std::vector<Choices::Point>& path) const {
  path.clear();
  tree_choices_.append_path(path);
  environment_choices_.append_path(path);
}

void TreeSystem::initial_states(Sink& sink) {
  tree_choices_.reset();
  environment_choices_.reset();
  std::fill(frames_.begin(), frames_.end(), 0);
  frame()[layout_.host_cell()] = hooks_ != nullptr ? hooks_->first_state() : 0;
  do {
    budget_.spend();
    plain_ticker_.initialise(frame(), 0);
    packing_.pack(frame(), row_.data());
    // A cell that is no part of the state keeps this value, which is one of its type.
    std::copy_n(frame(), layout_.size(), start_frame());
  } while (sink.add(row_.data()) && tree_choices_.advance());
}

bool TreeSystem::ticks(const Word* state, Sink& sink) {
  tree_choices_.reset();
  environment_choices_.reset();
  try {
    load(state);
    hooks_ != nullptr ? ticks_with_hooks(sink) : ticks_without_hooks(sink);
    return true;
  } catch (const AtomFault&) {
    throw;
  } catch (const Fault&) {
    error_ = std::current_exception();
  } catch (const TickError&) {
    error_ = std::current_exception();
  }
  return false;
}

void TreeSystem::load(const Word* state) {
  packing_.unpack(state, start_frame());
  if (program_.transient_reset() != none) {
    std::copy_n(start_frame(), layout_.size(), frame());
    routines_.run(program_.transient_reset());
    std::copy_n(frame(), layout_.size(), start_frame());
  }
}

void TreeSystem::ticks_with_hooks(Sink& sink) {
  copier_.copy(start_frame(), saved_.data());
  do {
    copier_.copy(saved_.data(), start_frame());
    copier_.copy(saved_.data(), frame());
    probes_.begin_tick();
    hooks_->tick({layout_, frame(), start_frame(), tree_choices_, probes_});
  } while (emit(sink) && tree_choices_.advance());
}

void TreeSystem::ticks_without_hooks(Sink& sink) {
  std::size_t runs = 0;
  bool has_ended = false;
  do {
    if (runs == first_merged_run_) {
      merger_.begin_state();
    }
    if (run_tree(runs++ >= first_merged_run_)) {
      has_ended = true;
      if (!update_environment(sink)) {
        return;
      }
    }
  } while (tree_choices_.advance());
  if (!has_ended) {
    throw LimitReached(Limit::Time);  // Whatever is chosen, this tick goes on for ever.
  }
}

/// Returns false if the run was merged into another.
bool TreeSystem::run_tree(bool merges) {
  copier_.copy(start_frame(), frame());
  probes_.begin_tick();
  if (!merges) {
    Ticker& ticker = probes_.must_observe() ? watched_ticker_ : plain_ticker_;
    probes_.leave(Program::root, ticker.tick_tree(frame()));
    return true;
  }
  budget_.spend();
  merger_.begin_run();
  try {
    merging_ticker_.tick_tree(frame());
  } catch (const Abandoned&) {
    return false;
  }
  merger_.end_run();
  return !tree_choices_.is_abandoned();
}

/// Returns whether the sink wants more.
bool TreeSystem::update_environment(Sink& sink) {
  if (program_.environment_update() == none) {
    return emit(sink);
  }
  copier_.copy(frame(), saved_.data());
  for (;;) {
    routines_.run(program_.environment_update());
    if (!emit(sink)) {
      return false;
    }
    if (!environment_choices_.advance()) {
      return true;
    }
    copier_.copy(saved_.data(), frame());
  }
}

bool TreeSystem::emit(Sink& sink) {
  budget_.spend();
  timers_.advance(frame());
  packing_.pack(frame(), row_.data());
  propositions_.evaluate(atoms_, &row_[packing_.width()]);
  return sink.add(row_.data());
}

}  // namespace bt::verify
