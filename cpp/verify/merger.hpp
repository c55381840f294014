#pragma once

#include "logic/probes.hpp"
#include "verify/choices.hpp"
#include "verify/frame.hpp"

#include <vector>

namespace bt::verify {

/// Is told where the runs of a tick meet, so that the odds of a merged run are not lost.
class Meetings {
 public:
  virtual ~Meetings() = default;

  /// The present run has come to a new point. Those of a state are numbered from 0.
  virtual void pass() = 0;
  /// It has come to a known one, and is abandoned.
  virtual void join(Id point) = 0;
};

/// Abandons a run of a tick when it comes to a point that another run from the same state has
/// passed, with the same cells and probes. So N choices in a row cost about N times the number of
/// different states between them, instead of 2 to the power N.
///
/// A run also skips the children of a long sequence or selector that it would tick just as the run
/// before did. So it costs what is new in it, and not the length of the way there.
class Merger final : public Observer {
 public:
  /// `packing` has the cells that matter within a tick.
  Merger(Budget& budget, const Program& program, Packing packing, Cell* frame, Choices& choices,
         ProbeObserver& probes);

  void report_to(Meetings& meetings) { meetings_ = &meetings; }

  void begin_state();
  void begin_run();

  /// The point between the tree and the environment update.
  void end_run();

  void enter(NodeId node) override;
  void leave(NodeId node, Status status) override;
  void halt(NodeId node, HaltCause cause) override { probes_.halt(node, cause); }
  std::uint32_t first_child(NodeId chain, std::uint32_t position) override;

 private:
  /// A node being ticked. `progress` is what the ticker knows of it beyond the cells.
  struct Visit {
    NodeId node;
    Word progress;
    std::size_t number;     ///< among the visits of this run, the skipped ones included
    Id checkpoint = no_id;  ///< the latest one in this node or above it
  };

  /// A run is about to tick a child of a long chain. Its cells and probes are kept in `rows_`.
  struct Checkpoint {
    std::size_t chain_visit;  ///< the number of the chain's visit
    std::size_t visit_count;
    std::size_t depth;  ///< the number of decisions so far
    std::uint32_t position;
    Id outer;  ///< the latest checkpoint of the chains above
  };

  void note_decisions();
  void abandon_if_seen(NodeId node);
  void add_checkpoint(const Node& child);
  void pack(Word* row) const;

  const Program& program_;
  Cell* frame_;
  Choices& choices_;
  ProbeObserver& probes_;
  Meetings* meetings_ = nullptr;
  Packing packing_;
  Table contexts_;
  Table points_;
  std::vector<Word> key_;
  std::vector<Visit> visits_;
  std::size_t visit_count_ = 0;
  std::size_t clean_up_depth_ = 0;  ///< of the visits that a halt makes, where nothing is merged

  Vector<Checkpoint> checkpoints_;  ///< of the present run, in order
  Vector<Word> rows_;
  std::vector<Id> way_back_;  ///< those that this run is still to skip to, the outermost last

  // Only the nodes that have been followed by a decision are worth a lookup.
  std::vector<std::uint8_t> precedes_decision_;
  NodeId last_entered_ = Program::root;
  std::size_t depth_at_entry_ = 0;
};

}  // namespace bt::verify
