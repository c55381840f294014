#pragma once

#include "logic/probes.hpp"
#include "verify/choices.hpp"
#include "verify/frame.hpp"

#include <vector>

namespace bt::verify {

/// Abandons a run of a tick when it comes to a point that another run from the same state has
/// passed, with the same cells and probes. So N choices in a row cost about N times the number of
/// different states between them, instead of 2 to the power N.
class Merger final : public Observer {
 public:
  Merger(Budget& budget, const Program& program, const FrameLayout& layout, const Cell* frame,
         Choices& choices, ProbeObserver& probes);

  void begin_state();
  void begin_run();

  /// The point between the tree and the environment update.
  void end_run();

  void enter(NodeId node) override;
  void leave(NodeId node, Status status) override;
  void halt(NodeId /*node*/, HaltCause /*cause*/) override {}

 private:
  /// A node being ticked. `progress` is what the ticker knows of it beyond the cells.
  struct Visit {
    NodeId node;
    Word progress;
  };

  void note_decisions();
  void abandon_if_seen(NodeId node);

  const Program& program_;
  const Cell* frame_;
  Choices& choices_;
  ProbeObserver& probes_;
  Packing packing_;
  Table contexts_;
  Table points_;
  std::vector<Word> key_;
  std::vector<Visit> visits_;
  std::size_t clean_up_depth_ = 0;  ///< of the visits that a halt makes, where nothing is merged

  // Only the nodes that have been followed by a decision are worth a lookup.
  std::vector<std::uint8_t> precedes_decision_;
  NodeId last_entered_ = Program::root;
  std::size_t depth_at_entry_ = 0;
};

}  // namespace bt::verify
