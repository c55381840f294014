#pragma once

#include "verify/choices.hpp"
#include "verify/timers.hpp"

#include <numeric>
#include <vector>

namespace bt::verify {

/// Makes decisions of draws and timers. Search and replay share it, so that they number the
/// outcomes alike.
class Decider : public Chance, public Clock {
 public:
  explicit Decider(std::optional<Period> period) : period_(period) {}

  /// A choice that is left open: from 0 to below `count`.
  virtual std::uint64_t decide(std::uint64_t count) = 0;

  /// The same for a draw, which has odds. Without `weights` they are even.
  virtual std::uint64_t draw(std::uint64_t count, const double* /*weights*/) {
    return decide(count);
  }

  std::uint64_t choose(std::uint64_t count, Cell& /*generator*/) final {
    return draw(count, nullptr);
  }

  std::size_t choose_weighted(const double* weights, std::size_t count, Cell& /*generator*/) final {
    return draw(count, weights);
  }

  /// Under a period, now() must count ticks.
  bool expired(NodeId /*timer*/, Time start, Time duration) override {
    if (!period_) {
      return decide(2) == 0;
    }
    const Expiry expiry = expiry_of(period_, duration);
    const Cell age = now() - start;
    return age >= expiry.latest || (age >= expiry.earliest && decide(2) == 0);
  }

 private:
  std::optional<Period> period_;
};

/// Ends an abandoned run that might not end by itself.
struct Abandoned : std::exception {};

/// Takes its decisions from a search's Choices.
class SearchDecider : public Decider {
 public:
  SearchDecider(Budget& budget, Choices& choices, std::optional<Period> period)
      : Decider(period), budget_(budget), choices_(choices) {}

  std::uint64_t decide(std::uint64_t count) final { return choices_.choose(count); }

  std::uint64_t draw(std::uint64_t count, const double* weights) override {
    return choices_.draw(count, weights);
  }

  void poll() final {
    budget_.spend();
    if (choices_.is_abandoned()) {
      throw Abandoned();
    }
  }

 private:
  Budget& budget_;
  Choices& choices_;
};

/// A condition that may have any solutions, and any number of them.
class OpenSolutions final : public Solutions {
 public:
  OpenSolutions(Decider& decider, bool begins_with_same)
      : decider_(decider), begins_with_same_(begins_with_same) {}

  // The first decision is None, so that the first run of a tick ends.
  Found next() override {
    return std::exchange(begins_with_same_, false) ? Found::Same
                                                   : static_cast<Found>(decider_.decide(3));
  }
  void stop() override {}

 private:
  Decider& decider_;
  bool begins_with_same_;
};

/// The statuses that a leaf can give, and how likely each is.
struct Odds {
  std::vector<Status> statuses;
  std::vector<double> weights;
};

/// By node, up to the last that has any.
using LeafOdds = std::vector<Odds>;

/// Hooks that may give any answer. The steps of custom nodes go on to `steps`.
class OpenLeaves final : public Leaves {
 public:
  OpenLeaves(const Program& program, Decider& decider, Leaves& steps, LeafOdds odds = {})
      : program_(program), decider_(decider), steps_(steps), odds_(std::move(odds)) {}

  bool condition(NodeId leaf) override { return answer(leaf, 2) == Status::Success; }
  Status action(NodeId leaf, bool /*first_tick*/) override { return answer(leaf, 3); }
  void halt_action(NodeId /*leaf*/) override {}
  Command step(NodeId custom, Event event) override { return steps_.step(custom, event); }

  std::unique_ptr<Solutions> solutions(NodeId node, bool resumes) override {
    return std::make_unique<OpenSolutions>(
        decider_, resumes && program_.node(node).kind == NodeKind::ForEach);
  }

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
  Status answer(NodeId leaf, std::uint64_t possible) {
    if (leaf >= odds_.size() || odds_[leaf].statuses.empty()) {
      return static_cast<Status>(decider_.decide(possible));
    }
    const auto& [statuses, weights] = odds_[leaf];
    return statuses[decider_.draw(weights.size(), weights.data())];
  }

  const Program& program_;
  Decider& decider_;
  Leaves& steps_;
  LeafOdds odds_;
};

}  // namespace bt::verify
