#include "swi/monitor/watch.hpp"

#include <algorithm>
#include <utility>

#include "swi/monitor/callbacks.hpp"
#include "swi/prolog/c_stack.hpp"

namespace bt::swi {
namespace {

using logic::MonitorVerdict;

/// The slots of terms are numbered like cells, so a frame must have room for either.
CellIndex frame_size_of(const Program& program) {
  auto size = static_cast<CellIndex>(program.cell_count());
  for (const Variable& variable : program.variables()) {
    if (!variable.is_derived()) {
      size = std::max(size, variable.first + variable.size);
    }
  }
  return size;
}

class TwoMoments final : public Bindings {
 public:
  TwoMoments(const Symbols& symbols, const Blackboard& at_end, const std::vector<Record>& at_start,
             CellIndex frame_size)
      : symbols_(symbols), at_end_(at_end), at_start_(at_start), frame_size_(frame_size) {}

  bool same_term(TermRef left, TermRef right) override {
    const Record one = term_at(left);
    return one.has_same_term(term_at(right));
  }

 private:
  [[nodiscard]] Record term_at(TermRef reference) const {
    if (reference < 0) {
      return symbols_.term(reference);
    }
    const auto slot = static_cast<std::uint32_t>(reference);
    return slot < frame_size_ ? at_end_.term_at(slot) : at_start_[slot - frame_size_];
  }

  const Symbols& symbols_;
  const Blackboard& at_end_;
  const std::vector<Record>& at_start_;
  CellIndex frame_size_;
};

}  // namespace

std::unique_ptr<Group> new_idle_agent(std::shared_ptr<const Tree> tree) {
  Group::Options options;
  options.values = Record(nil_term());
  return std::make_unique<Group>(std::move(tree), 1, std::move(options));
}

Watch::Reading::Reading(const Watch& watch)
    : frames_(watch.frame_size_),
      start_terms_(watch.initial_terms_),
      probes_(watch.tree_->program(), watch.problem_.atoms, false),
      workspace_(watch.propositions_.code()),
      label_(watch.propositions_.routines().size()) {
  frames_.insert(frames_.end(), watch.initial_cells_.begin(), watch.initial_cells_.end());
}

Watch::Watch(std::shared_ptr<const Tree> tree, PlTerm monitor)
    : tree_(std::move(tree)),
      specification_(monitor[1]),
      key_(monitor[2].as_int64_t()),
      questions_(is_nil(monitor[4]) ? Record() : Record(monitor[4])),
      symbols_(tree_->symbols()),
      source_(monitor[3]),
      problem_(read_problem(monitor[3], symbols_)),
      frame_size_(frame_size_of(tree_->program())),
      propositions_(tree_->program(), frame_size_, problem_.atoms.tests) {
  for_each_item(monitor[5], [&](PlTerm source) {
    Table& table = tables_.emplace_back();
    for_each_item(source[1], [&](PlTerm atom) { table.atoms.push_back(atom.as_uint32_t()); });
    for_each_item(source[2], [&](PlTerm column) {
      for_each_item(column, [&](PlTerm target) { table.next.push_back(target.as_int32_t()); });
    });
    table.pending_count = table.next.size() >> table.atoms.size();
  });
  std::vector<bool> is_read(2 * tree_->program().variables().size());
  for (const Expr& test : problem_.atoms.tests) {
    find_reads(test, false, is_read);
  }
  take_initial_values();
}

void Watch::find_reads(const Expr& expr, bool at_start, std::vector<bool>& is_read) {
  require_c_stack(1);
  for (const Expr& operand : expr.operands) {
    find_reads(operand, at_start, is_read);
  }
  if (expr.kind != Expr::Kind::Load) {
    return;
  }
  const std::vector<Variable>& variables = tree_->program().variables();
  const std::size_t id = static_cast<std::size_t>(expr.value) + (at_start ? variables.size() : 0);
  if (is_read[id]) {
    return;
  }
  is_read[id] = true;
  const bool is_start = id >= variables.size();
  const Variable& variable = variables[id % variables.size()];
  for (const Expr& element : variable.definition) {
    find_reads(element, is_start, is_read);
  }
  if (is_start && !variable.is_derived()) {
    read_at_start_.push_back(&variable);
  } else if (!is_start && variable.has_cells()) {
    read_at_end_.push_back(&variable);
  }
}

void Watch::take_initial_values() {
  const std::unique_ptr<Group> fresh = new_idle_agent(tree_);
  const Blackboard blackboard = fresh->blackboard(0);
  initial_cells_.assign(blackboard.cells(), blackboard.cells() + tree_->program().cell_count());
  initial_cells_.resize(frame_size_);
  initial_terms_.resize(frame_size_);
  for (const Variable& variable : tree_->program().variables()) {
    for (std::uint32_t i = 0; i < variable.size && !variable.is_derived() && !variable.has_cells();
         ++i) {
      initial_terms_[variable.first + i] = blackboard.term_at(variable.first + i);
    }
  }
}

MonitorVerdict Watch::verdict(const States& states) {
  MonitorVerdict verdict = MonitorVerdict::Holds;
  for (const std::int32_t state : states) {
    if (state == violated) {
      return MonitorVerdict::Violated;
    }
    verdict = state == holds ? verdict : MonitorVerdict::Pending;
  }
  return verdict;
}

std::unique_ptr<Watch::Reading> Watch::begin_tick(const Blackboard& blackboard) {
  if (spare_readings_.empty()) {
    spare_readings_.push_back(std::make_unique<Reading>(*this));
  }
  std::unique_ptr<Reading> reading = std::move(spare_readings_.back());
  spare_readings_.pop_back();
  reading->probes_.begin_tick();
  for (const Variable* variable : read_at_start_) {
    // The tick will reset a transient variable, unless that is kept outside the agent.
    if (variable->storage == Variable::Storage::Transient &&
        blackboard.keeper(*variable) == nullptr) {
      continue;
    }
    if (variable->has_cells()) {
      blackboard.copy_cells(*variable, &reading->frames_[frame_size_]);
    }
    for (std::uint32_t i = 0; i < variable->size && !variable->has_cells(); ++i) {
      reading->start_terms_[variable->first + i] = blackboard.term_at(variable->first + i);
    }
  }
  return reading;
}

void Watch::end_tick(std::unique_ptr<Reading> reading, const Blackboard& blackboard,
                     States& states) {
  for (const Variable* variable : read_at_end_) {
    blackboard.copy_cells(*variable, reading->frames_.data());
  }
  reading->workspace_.self = static_cast<Cell>(blackboard.member().value_or(0)) + 1;
  TwoMoments terms(symbols_, blackboard, reading->start_terms_, frame_size_);
  Machine machine(propositions_.code(), {no_hooks, terms}, reading->workspace_);
  machine.set_state(reading->frames_.data());
  machine.set_inputs(reading->probes_.inputs().data());
  try {
    propositions_.evaluate(machine, reading->label_.data());
  } catch (Fault& fault) {
    fault.leaf = none;
    const PlTerm_var error;
    try {
      tree_->throw_fault(fault, blackboard.member());
    } catch (const Raised& raised) {
      check(callback::blame_specification({raised.term(), specification(), error}));
    }
    throw Raised(error);
  }
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    if (states[i] >= 0) {
      const Table& table = tables_[i];
      std::size_t label = 0;
      for (auto atom = table.atoms.rbegin(); atom != table.atoms.rend(); ++atom) {
        label = 2 * label + (logic::test_bit(reading->label_.data(), *atom) ? 1 : 0);
      }
      states[i] = table.next[label * table.pending_count + static_cast<std::size_t>(states[i])];
    }
  }
  spare_readings_.push_back(std::move(reading));
}

}  // namespace bt::swi
