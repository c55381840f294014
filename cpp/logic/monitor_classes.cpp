#include "logic/monitor_classes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bt::logic {
namespace {

/// Classes of states that can be split. Each is a range of `members_`, its marked states first.
class Partition {
 public:
  explicit Partition(std::size_t size)
      : members_(size), places_(size), class_of_(size), ranges_{{0, 0, static_cast<Id>(size)}} {
    std::iota(members_.begin(), members_.end(), 0);
    std::iota(places_.begin(), places_.end(), 0);
  }

  [[nodiscard]] std::size_t size() const { return ranges_.size(); }
  [[nodiscard]] const std::vector<Id>& classes() const { return class_of_; }
  [[nodiscard]] std::vector<Id> members(Id id) const {
    return {members_.begin() + ranges_[id].first, members_.begin() + ranges_[id].last};
  }

  /// At most once for a state between two splits.
  void mark(Id state) {
    Range& range = ranges_[class_of_[state]];
    if (range.unmarked == range.first) {
      touched_.push_back(class_of_[state]);
    }
    const Id displaced = members_[range.unmarked++];
    std::swap(members_[places_[state]], members_[places_[displaced]]);
    std::swap(places_[state], places_[displaced]);
  }

  /// Parts the marked states from the others. The smaller part becomes the new class.
  void split() {
    for (const Id id : touched_) {
      const auto [first, middle, last] = ranges_[id];
      Range larger{first, first, middle};
      Range smaller{middle, middle, last};
      if (middle - first < last - middle) {
        std::swap(larger, smaller);
      }
      ranges_[id] = larger;
      for (Id place = smaller.first; place < smaller.last; ++place) {
        class_of_[members_[place]] = static_cast<Id>(ranges_.size());
      }
      if (smaller.first < smaller.last) {
        ranges_.push_back(smaller);
      }
    }
    touched_.clear();
  }

 private:
  struct Range {
    Id first;
    Id unmarked;
    Id last;
  };

  std::vector<Id> members_;
  std::vector<Id> places_;
  std::vector<Id> class_of_;
  std::vector<Range> ranges_;
  std::vector<Id> touched_;
};

}  // namespace

std::vector<Id> equivalence_classes(Budget& budget, const std::vector<Id>& next,
                                    std::size_t letters, const std::vector<Id>& colours) {
  // For each target and letter, a linked list of the transitions that arrive there.
  std::vector<Id> first_arrival(next.size(), no_id);
  std::vector<Id> next_arrival(next.size());
  for (Id move = 0; move < next.size(); ++move) {
    next_arrival[move] = std::exchange(first_arrival[next[move] * letters + move % letters], move);
  }

  Partition partition(colours.size());
  for (Id colour = *std::max_element(colours.begin(), colours.end()); colour > 0; --colour) {
    for (Id state = 0; state < colours.size(); ++state) {
      if (colours[state] == colour) {
        partition.mark(state);
      }
    }
    partition.split();
  }
  for (Id splitter = 0; splitter < partition.size(); ++splitter) {
    const std::vector<Id> targets = partition.members(splitter);
    for (std::size_t letter = 0; letter < letters; ++letter) {
      budget.spend();
      for (const Id target : targets) {
        for (Id move = first_arrival[target * letters + letter]; move != no_id;
             move = next_arrival[move]) {
          partition.mark(static_cast<Id>(move / letters));
        }
      }
      partition.split();
    }
  }
  return partition.classes();
}

}  // namespace bt::logic
