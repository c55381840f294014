#pragma once

#include "logic/monitor.hpp"
#include "logic/probes.hpp"
#include "swi/agent/group.hpp"
#include "swi/verify/problem_reader.hpp"

namespace bt::swi {

/// A monitor that stands outside its tree: the checker's code for the propositions, and the tables
/// of monitor/tables.pl. The agents of one group share it, and each has its own States.
class Watch {
 public:
  /// One for each table. A pending state counts from 0.
  using States = std::vector<std::int32_t>;
  static constexpr std::int32_t holds = -1;
  static constexpr std::int32_t violated = -2;

  /// What the propositions read of one tick, while it lasts.
  class Reading {
   public:
    explicit Reading(const Watch& watch);
    [[nodiscard]] logic::ProbeObserver& probes() { return probes_; }

   private:
    friend class Watch;

    std::vector<Cell> frames_;  ///< the end of the tick, then its start
    std::vector<Record> start_terms_;
    logic::ProbeObserver probes_;
    Workspace workspace_;
    std::vector<logic::Word> label_;
  };

  /// `monitor` is `monitor(Spec, Key, Problem, Questions, Tables)`. Questions may be `[]`.
  Watch(std::shared_ptr<const Tree> tree, PlTerm monitor);

  [[nodiscard]] PlTerm specification() const { return specification_.term(); }
  /// Empty if Prolog has nothing to decide.
  [[nodiscard]] const Record& questions() const { return questions_; }
  /// The states of one mean the same to the other.
  [[nodiscard]] bool is_same_as(const Watch& other) const { return key_ == other.key_; }
  [[nodiscard]] States first_states() const { return States(tables_.size()); }
  [[nodiscard]] static logic::MonitorVerdict verdict(const States& states);

  /// A hook may tick another agent of the group, so several ticks can be under way.
  std::unique_ptr<Reading> begin_tick(const Blackboard& blackboard);
  void end_tick(std::unique_ptr<Reading> reading, const Blackboard& blackboard, States& states);

 private:
  struct Table {
    std::vector<logic::Id> atoms;
    std::size_t pending_count = 0;
    std::vector<std::int32_t> next;  ///< by label, and then by state
  };

  void find_reads(const Expr& expr, bool at_start, std::vector<bool>& is_read);
  void take_initial_values();

  std::shared_ptr<const Tree> tree_;
  Record specification_;
  std::int64_t key_;
  Record questions_;
  Symbols symbols_;
  Record source_;  ///< keeps the atoms of `symbols_` alive
  Problem problem_;
  CellIndex frame_size_;
  logic::Propositions propositions_;
  std::vector<Table> tables_;
  std::vector<const Variable*> read_at_end_;
  std::vector<const Variable*> read_at_start_;
  // A transient has these values at the start of every tick.
  std::vector<Cell> initial_cells_;
  std::vector<Record> initial_terms_;
  std::vector<std::unique_ptr<Reading>> spare_readings_;
};

/// An agent of this tree that is never ticked.
std::unique_ptr<Group> new_idle_agent(std::shared_ptr<const Tree> tree);

}  // namespace bt::swi
