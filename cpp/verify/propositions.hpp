#pragma once

#include "engine/fault.hpp"
#include "verify/frame.hpp"

#include <array>
#include <vector>

namespace bt::verify {

/// An input of the propositions: whether one of the nodes returned one of the statuses.
struct Probe {
  std::vector<NodeId> nodes;
  std::array<bool, 3> statuses{};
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
  Propositions(const Program& program, const FrameLayout& layout, const std::vector<Expr>& tests);

  [[nodiscard]] const Code& code() const { return code_; }
  /// Each gives one word of a label.
  [[nodiscard]] const std::vector<Address>& routines() const { return routines_; }

  void evaluate(Machine& machine, Word* label) const;

 private:
  std::size_t variable_count_;
  Code code_;
  std::vector<Address> routines_;
};

}  // namespace bt::verify
