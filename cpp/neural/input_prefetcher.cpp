#include "neural/input_prefetcher.hpp"

#include "engine/fault.hpp"

namespace bt::neural {
namespace {

/// Each round reaches one step further along a chain of functions that feed each other.
constexpr int most_rounds = 4;

/// If this many agents ask for nothing new, the rest of their group is left alone.
constexpr std::size_t sample_size = 32;

constexpr unsigned most_polls = 4;

}  // namespace

InputPrefetcher::InputPrefetcher(const Program& program)
    : program_(program), workspace_(program.new_workspace()) {}

void InputPrefetcher::prefetch(const Cell* cells, std::size_t count, Time now) {
  now_ = now;
  // Hooks that succeed lead to the end of a sequence, and hooks that fail to that of a selector.
  for (const bool guess : {true, false}) {
    guess_ = guess;
    for (int round = 0; round < most_rounds && run_once(cells, count);) ++round;
    if (program_.is_native()) break;
  }
}

/// Returns whether there was anything to prepare.
bool InputPrefetcher::run_once(const Cell* cells, std::size_t count) {
  Ticker ticker(program_, {*this, *this, random_draws, *this}, workspace_);
  const std::size_t stride = program_.cell_count();
  asked_ = false;
  for (std::size_t agent = 0; agent < count && (asked_ || agent < sample_size); ++agent) {
    copy_.assign(cells + agent * stride, cells + (agent + 1) * stride);
    polls_ = 0;
    try {
      ticker.tick(copy_.data());
    } catch (const Fault&) {
      // If no guess caused it, the real tick will report it.
    }
  }
  for (auto& [function, batch] : batches_) prepare(*function, batch);
  return asked_;
}

double InputPrefetcher::call_function(const Code::Call& callee, const double* inputs) {
  const auto& function = dynamic_cast<const NetworkFunction&>(*callee.function);
  if (const auto known = function.recall(inputs, callee.output)) return *known;
  if (!function.gains_from_batches()) return 0;
  asked_ = true;
  Batch& batch = batches_[&function];
  const double* const end = inputs + callee.inputs;
  // A leaf that reads several outputs asks for one row several times.
  if (batch.rows == 0 || !std::equal(inputs, end, batch.inputs.end() - callee.inputs)) {
    batch.inputs.insert(batch.inputs.end(), inputs, end);
    if (++batch.rows == group_size) prepare(function, batch);
  }
  return 0;
}

void InputPrefetcher::prepare(const NetworkFunction& function, Batch& batch) {
  if (batch.rows > 0) function.prepare(batch.inputs.data(), batch.rows);
  batch.inputs.clear();
  batch.rows = 0;
}

/// Gives up on a long loop, which a wrong guess may have led into.
void InputPrefetcher::poll() {
  if (++polls_ > most_polls) throw Fault(Fault::Kind::Undefined);
}

/// A custom node is taken to tick each child once.
Command InputPrefetcher::step(NodeId custom, Event event) {
  const std::uint32_t next = event.kind == Event::Kind::Tick ? 0 : event.child + 1;
  return next < program_.node(custom).child_count
             ? Command{Command::Kind::TickChild, next}
             : Command{Command::Kind::Return, 0, succeed_if(guess_)};
}

}  // namespace bt::neural
