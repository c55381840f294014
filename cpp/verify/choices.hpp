#pragma once

#include "engine/program.hpp"
#include "verify/vocabulary.hpp"

#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace bt::verify {

using Decisions = std::vector<std::uint64_t>;

/// A run did not ask what an earlier run with the same answers asked.
struct Divergence : std::runtime_error {
  Divergence() : std::runtime_error("a tick did not repeat itself") {}
};

/// Leads a computation down each of its paths in turn. Every run starts from the beginning, gets
/// the answers of the run before up to the last one that can still be raised, and 0 after that.
class Choices {
 public:
  explicit Choices(Budget& budget) : points_(&budget) {}

  /// From 0 to below `count`. Only a real alternative counts as a decision.
  std::uint64_t choose(std::uint64_t count) {
    if (count == 1) {
      return 0;
    }
    if (is_on_new_ground()) {
      points_.push_back({0, count, ++serial_});
    } else if (points_[next_].count != count) {
      throw Divergence();
    }
    return points_[next_++].value;
  }

  /// Prepares the next run. Returns false, and is as new, when there is none.
  bool advance() {
    next_ = 0;
    if (is_abandoned()) {
      points_.resize(std::exchange(abandoned_at_, still_wanted));
    }
    while (!points_.empty() && ++points_.back().value == points_.back().count) {
      points_.pop_back();
    }
    if (points_.empty()) {
      return false;
    }
    points_.back().serial = ++serial_;
    return true;
  }

  void reset() {
    points_.clear();
    next_ = 0;
    abandoned_at_ = still_wanted;
  }

  /// Gives up all paths that share this run's decisions so far. The run may go on to its end.
  void abandon() { abandoned_at_ = next_; }
  [[nodiscard]] bool is_abandoned() const { return abandoned_at_ != still_wanted; }

  /// Whether no earlier run has come this way.
  [[nodiscard]] bool is_on_new_ground() const { return next_ == points_.size(); }

  /// How many decisions this run has taken.
  [[nodiscard]] std::size_t depth() const { return next_; }

  /// Equal in two runs only if their decisions so far are equal.
  [[nodiscard]] std::uint64_t path_id() const { return next_ == 0 ? 0 : points_[next_ - 1].serial; }

  void append_decisions(Decisions& decisions) const {
    for (std::size_t i = 0; i < next_; ++i) {
      decisions.push_back(points_[i].value);
    }
  }

 private:
  static constexpr std::size_t still_wanted = std::numeric_limits<std::size_t>::max();

  struct Point {
    std::uint64_t value;
    std::uint64_t count;
    std::uint64_t serial;
  };

  Vector<Point> points_;
  std::size_t next_ = 0;
  std::uint64_t serial_ = 0;
  std::size_t abandoned_at_ = still_wanted;
};

/// Makes decisions of draws and timers. Search and replay share it, so that they number the
/// outcomes alike.
class Decider : public Chance, public Clock {
 public:
  /// From 0 to below `count`.
  virtual std::uint64_t decide(std::uint64_t count) = 0;

  std::uint64_t choose(std::uint64_t count, Cell& /*generator*/) override { return decide(count); }

  std::size_t choose_weighted(const double* /*weights*/, std::size_t count,
                              Cell& /*generator*/) override {
    return decide(count);
  }

  bool expired(NodeId /*timer*/, Time /*start*/, Time /*duration*/) override {
    return decide(2) == 0;
  }
};

/// Hooks that may give any answer. The steps of custom nodes go on to `steps`.
class OpenLeaves final : public Leaves {
 public:
  OpenLeaves(const Program& program, Decider& decider, Leaves& steps)
      : program_(program), decider_(decider), steps_(steps) {}

  bool condition(NodeId /*leaf*/) override { return decider_.decide(2) == 0; }
  Status action(NodeId /*leaf*/, bool /*first_tick*/) override {
    return static_cast<Status>(decider_.decide(3));
  }
  void halt_action(NodeId /*leaf*/) override {}
  Command step(NodeId custom, Event event) override { return steps_.step(custom, event); }

  // Any of a utility selector's children in any order, since one without a score is left out.
  std::vector<std::uint32_t> rank(NodeId selector) override {
    std::vector<std::uint32_t> positions(program_.node(selector).child_count);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  std::uint32_t next_ranked(std::uint32_t count) override {
    return static_cast<std::uint32_t>(decider_.decide(std::uint64_t{count} + 1));
  }

  std::exception_ptr keep_exception(const std::exception_ptr& earlier) override {
    return steps_.keep_exception(earlier);
  }

 private:
  const Program& program_;
  Decider& decider_;
  Leaves& steps_;
};

}  // namespace bt::verify
