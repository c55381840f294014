#pragma once

#include "engine/host.hpp"
#include "verify/vocabulary.hpp"

#include <cstdint>
#include <limits>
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
  /// One decision of the present run.
  struct Point {
    std::uint64_t value;
    std::uint64_t count;
    std::uint64_t serial;
    bool is_draw = false;  ///< Otherwise it is a choice that was left open.
    double share = -1;     ///< Of the weights, if the draw has any. It may be rounded to 0.

    /// Of a draw's `value`.
    [[nodiscard]] double probability() const {
      return share >= 0 ? share : 1 / static_cast<double>(count);
    }
  };

  explicit Choices(Budget& budget) : points_(&budget) {}

  /// From 0 to below `count`. Only a real alternative counts as a decision.
  std::uint64_t choose(std::uint64_t count) {
    if (count == 1) {
      return 0;
    }
    if (is_new_path()) {
      points_.push_back({0, count, ++serial_});
    } else if (points_[next_].count != count) {
      throw Divergence();
    }
    return points_[next_++].value;
  }

  /// The same, with odds: even ones, or `count` positive weights.
  std::uint64_t draw(std::uint64_t count, const double* weights) {
    if (generator_ != nullptr) {
      return weights == nullptr ? random_draws.choose(count, *generator_)
                                : random_draws.choose_weighted(weights, count, *generator_);
    }
    const std::uint64_t value = choose(count);
    if (count > 1) {
      Point& point = points_[next_ - 1];
      point.is_draw = true;
      if (weights != nullptr) {
        point.share = weights[value] / std::accumulate(weights, weights + count, 0.0);
      }
    }
    return value;
  }

  /// From now on a draw is random, and is no decision. The generator must outlive this object.
  void draw_from(Cell& generator) { generator_ = &generator; }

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
  [[nodiscard]] bool is_new_path() const { return next_ == points_.size(); }

  /// How many decisions this run has taken.
  [[nodiscard]] std::size_t depth() const { return next_; }

  /// Whether this run's first `depth` decisions are those of the run before. If so, what they led
  /// to need not be done again, and the run may skip them.
  [[nodiscard]] bool repeats(std::size_t depth) const { return depth < points_.size(); }
  void skip_to(std::size_t depth) { next_ = depth; }

  /// Equal in two runs only if their decisions so far are equal.
  [[nodiscard]] std::uint64_t path_id() const { return next_ == 0 ? 0 : points_[next_ - 1].serial; }

  void append_path(std::vector<Point>& path) const {
    path.insert(path.end(), points_.begin(), points_.begin() + static_cast<std::ptrdiff_t>(next_));
  }

 private:
  static constexpr std::size_t still_wanted = std::numeric_limits<std::size_t>::max();

  Vector<Point> points_;
  Cell* generator_ = nullptr;
  std::size_t next_ = 0;
  std::uint64_t serial_ = 0;
  std::size_t abandoned_at_ = still_wanted;
};

}  // namespace bt::verify
