#pragma once

#include "verify/vocabulary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bt::measure {

using namespace logic;  // NOLINT(google-build-using-namespace)

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Some items of an array that lives elsewhere.
template <class T>
struct Span {
  const T* first;
  const T* last;

  [[nodiscard]] const T* begin() const { return first; }
  [[nodiscard]] const T* end() const { return last; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(last - first); }
};

/// Two numbers with the true value between them.
struct Bounds {
  double low = 0;
  double high = 0;

  /// Absolute up to 1, and relative above.
  [[nodiscard]] double width() const { return low == high ? 0 : (high - low) / std::max(1.0, low); }
};

/// What the open choices are made for.
enum class Aim : std::uint8_t { Least, Most };

inline double better(Aim aim, double a, double b) {
  return aim == Aim::Least ? std::min(a, b) : std::max(a, b);
}

inline double worst(Aim aim) { return aim == Aim::Least ? infinity : -infinity; }

/// What taking an arc means.
struct Step {
  double probability = 1;  ///< 1 for the arcs of a choice
  bool ends_tick = true;
  bool counts = false;  ///< The tick that it ends is one of those whose share is asked for.

  bool operator==(const Step& other) const {
    return probability == other.probability && ends_tick == other.ends_tick &&
           counts == other.counts;
  }
};

/// A Markov decision process whose nodes are either draws or open choices. A tick that mixes the
/// two passes through several nodes, so that a choice can depend on the draws before it only.
///
/// Either all the arcs to a node end a tick, and the node is a state, or none does. An arc that
/// ends no tick leads to a lower number, and so every cycle takes time.
class Process {
 public:
  enum class Kind : std::uint8_t { Draw, Choice };

  struct Arc {
    Id target;
    Id step;
  };

  // The two nodes in which the question is settled. They have no arcs.
  static constexpr Id reached = 0;
  static constexpr Id missed = 1;

  explicit Process(Budget& budget)
      : first_arc_(3, 0, &budget),
        arcs_(&budget),
        kinds_(2, Kind::Draw, &budget),
        step_ids_(budget, 2 * word_bits),
        steps_(&budget) {}

  [[nodiscard]] Id size() const { return static_cast<Id>(kinds_.size()); }
  [[nodiscard]] Id start() const { return start_; }
  [[nodiscard]] bool has_choices() const { return has_choices_; }
  [[nodiscard]] bool is_choice(Id node) const { return kinds_[node] == Kind::Choice; }
  [[nodiscard]] const Step& step(Arc arc) const { return steps_[arc.step]; }

  [[nodiscard]] Span<Arc> arcs(Id node) const {
    return {arcs_.data() + first_arc_[node], arcs_.data() + first_arc_[node + 1]};
  }

  /// Adds an arc to the node that add_node() will make next.
  void add_arc(Id target, Step step);
  /// A node with a single arc is always a draw.
  Id add_node(Kind kind);
  void set_start(Id node) { start_ = node; }

  /// Replaces the target of each arc that ends a tick.
  void renumber_tick_targets(const Vector<Id>& numbers);

 private:
  Vector<Id> first_arc_;
  Vector<Arc> arcs_;
  Vector<Kind> kinds_;
  Table step_ids_;  ///< Few steps differ, so an arc has only the number of one.
  Vector<Step> steps_;
  Id start_ = missed;
  bool has_choices_ = false;
};

/// The arcs of a process, by their targets.
class Predecessors {
 public:
  Predecessors(Budget& budget, const Process& process);

  /// A node comes up once for each of its arcs to this one.
  [[nodiscard]] Span<Id> of(Id node) const {
    return {sources_.data() + first_[node], sources_.data() + first_[node + 1]};
  }

 private:
  Vector<Id> first_;
  Vector<Id> sources_;
};

}  // namespace bt::measure
