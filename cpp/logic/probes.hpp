#pragma once

#include "engine/observer.hpp"
#include "logic/propositions.hpp"

#include <algorithm>
#include <vector>

namespace bt::logic {

/// Sets the probes from the statuses of a tick, and notes which nodes are ever ticked.
class ProbeObserver final : public Observer {
 public:
  ProbeObserver(const Program& program, const Atoms& atoms, bool notes_coverage)
      : inputs_(atoms.probes.size()),
        probes_of_(program.nodes().size()),
        was_ticked_(program.nodes().size(), notes_coverage ? 0 : 1),
        unticked_count_(notes_coverage ? program.nodes().size() : 0) {
    for (std::size_t input = 0; input < atoms.probes.size(); ++input) {
      for (const NodeId node : atoms.probes[input].nodes) {
        probes_of_[node].push_back({input, atoms.probes[input].statuses, atoms.probes[input].halt});
        probes_below_root_ =
            probes_below_root_ || node != Program::root || atoms.probes[input].halt;
      }
    }
  }

  /// If not, it is enough to tell it the root's status, and the engine may take its short cuts.
  [[nodiscard]] bool must_observe() const { return probes_below_root_ || unticked_count_ > 0; }

  void begin_tick() { std::fill(inputs_.begin(), inputs_.end(), 0); }

  void enter(NodeId node) override {
    if (was_ticked_[node] == 0) {
      was_ticked_[node] = 1;
      --unticked_count_;
    }
  }

  void leave(NodeId node, Status status) override {
    for (const Listener& listener : probes_of_[node]) {
      inputs_[listener.input] |= listener.statuses[static_cast<std::size_t>(status)] ? 1 : 0;
    }
  }

  void halt(NodeId node, HaltCause /*cause*/) override {
    for (const Listener& listener : probes_of_[node]) {
      inputs_[listener.input] |= listener.halt ? 1 : 0;
    }
  }

  [[nodiscard]] std::vector<Cell>& inputs() { return inputs_; }
  [[nodiscard]] bool was_ticked(NodeId node) const { return was_ticked_[node] != 0; }

 private:
  struct Listener {
    std::size_t input;
    std::array<bool, 3> statuses;
    bool halt;
  };

  std::vector<Cell> inputs_;
  std::vector<std::vector<Listener>> probes_of_;
  bool probes_below_root_ = false;
  std::vector<std::uint8_t> was_ticked_;
  std::size_t unticked_count_;
};

}  // namespace bt::logic
