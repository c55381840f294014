#pragma once

#include "engine/fault.hpp"
#include "engine/program.hpp"
#include "logic/table.hpp"

#include <array>
#include <vector>

namespace bt::logic {

/// An input of the propositions: whether one of the nodes returned one of the statuses, or, if
/// that is asked, was halted.
struct Probe {
  std::vector<NodeId> nodes;
  std::array<bool, 3> statuses{};
  bool halt = false;
};

/// The atoms of some specifications. With N variables in the tree, variable N + V is V at the start
/// of the tick. Input I is probe I; the host may set one that has no nodes.
struct Atoms {
  std::vector<Expr> tests;
  std::vector<Probe> probes;
};

/// A proposition could not be evaluated. Its `leaf` is the index of the atom.
struct AtomFault : Fault {
  explicit AtomFault(const Fault& fault) : Fault(fault) {}
};

/// The atoms as code over two frames in a row: the end of a tick, then its start.
class Propositions {
 public:
  Propositions(const Program& program, CellIndex frame_size, const std::vector<Expr>& tests);

  [[nodiscard]] const Code& code() const { return code_; }
  /// Each gives one word of a label.
  [[nodiscard]] const std::vector<Address>& routines() const { return routines_; }

  void evaluate(Machine& machine, Word* label) const;

 private:
  std::size_t variable_count_;
  Code code_;
  std::vector<Address> routines_;
};

}  // namespace bt::logic
