#include "verify/measure/walker.hpp"

#include "engine/random.hpp"

namespace bt::measure {

Walker::Walker(Budget& budget, const Subject& subject)
    : budget_(budget),
      program_(subject.program),
      goal_(subject.goal),
      hooks_(subject.options.hooks),
      layout_(program_),
      timers_(program_, subject.options.period),
      propositions_(program_, layout_.size(), subject.atoms.tests),
      frames_(std::size_t{2} * layout_.size()),
      landmark_(layout_.size()),
      terms_(budget, subject.terms),
      choices_(budget),
      decider_(budget, choices_, subject.options.period),
      frame_terms_(layout_, frame(), terms_),
      leaves_(program_, decider_, frame_terms_, subject.options.odds),
      probes_(program_, subject.atoms, false),
      workspace_(program_.new_workspace()),
      ticker_(program_, host(), workspace_, probes_.must_observe() ? &probes_ : nullptr),
      routines_(program_.code(), host(), workspace_),
      atom_workspace_(propositions_.code()),
      atoms_(propositions_.code(), host(), atom_workspace_) {
  choices_.draw_from(generator_);
  routines_.set_state(frame());
  atoms_.set_state(frame());
  atoms_.set_inputs(probes_.inputs().data());
}

// A run that comes back to a state without a draw on the way goes round for ever. Comparing with a
// landmark that moves on at each power of two finds every such loop (Brent, 1980).
Walker::Run Walker::run(Cell seed, std::uint64_t most_ticks, bool looks_for_loops) {
  begin(seed);
  if (goal_.is_counting()) {
    return count(most_ticks);
  }
  const CellIndex own_generator = program_.draws() ? program_.code().generator : 0;
  Id state = Goal::start;
  std::pair<Id, Cell> at_landmark{no_id, 0};
  for (std::uint64_t ticks = 1; ticks <= most_ticks; ++ticks) {
    state = goal_.next(state, tick());
    if (state < Goal::start) {
      return {state == Process::reached ? Ending::Reached : Ending::Missed, ticks};
    }
    if (ticks == goal_.horizon() || (frames_[own_generator] == landmark_[own_generator] &&
                                     at_landmark == std::pair(state, generator_) &&
                                     std::equal(landmark_.begin(), landmark_.end(), frame()))) {
      return {Ending::Looping, ticks};
    }
    if (looks_for_loops && (ticks & (ticks - 1)) == 0) {
      std::copy_n(frame(), layout_.size(), landmark_.begin());
      at_landmark = {state, generator_};
    }
  }
  return {Ending::CutOff, most_ticks};
}

/// Counts in a quarter of the ticks. That lies in the second half, so that the run can forget how
/// it began, and at a random place, or all runs of a periodic tree would be off by the same amount.
Walker::Run Walker::count(std::uint64_t ticks) {
  const std::uint64_t length = counted_ticks(ticks);
  const std::uint64_t first = ticks / 2 + random::below(ticks - ticks / 2 - length + 1, generator_);
  std::uint64_t counted = 0;
  for (std::uint64_t done = 0; done < ticks; ++done) {
    counted += goal_.counts(tick()) && done >= first && done < first + length ? 1 : 0;
  }
  return {Ending::Reached, counted};
}

void Walker::begin(Cell seed) {
  std::fill(frames_.begin(), frames_.end(), 0);
  frame()[layout_.host_cell()] = hooks_ != nullptr ? hooks_->first_state() : 0;
  generator_ = random::generator_from(~seed);
  ticker_.initialise(frame(), random::generator_from(seed));
}

/// Returns its label.
Word Walker::tick() {
  budget_.spend();
  if (program_.transient_reset() != none) {
    routines_.run(program_.transient_reset());
  }
  std::copy_n(frame(), layout_.size(), start_frame());
  probes_.begin_tick();
  if (hooks_ != nullptr) {
    hooks_->tick({layout_, frame(), start_frame(), choices_, probes_});
  } else {
    probes_.leave(Program::root, ticker_.tick(frame()));
  }
  if (choices_.depth() > 0) {
    throw OpenChoice();
  }
  timers_.advance(frame());
  Word label = 0;
  propositions_.evaluate(atoms_, &label);
  return label;
}

}  // namespace bt::measure
