#pragma once

#include "verify/budget.hpp"

#include <cstdint>
#include <tuple>
#include <vector>

namespace bt::verify {

/// Something that the ticks so far leave to the rest of a run.
struct Duty {
  enum class Kind : std::uint8_t {
    Refute,  ///< The formula must be false, with these bounds in place of its own.
    Fulfil,  ///< It must be true.
    Debt,    ///< It is an unbounded `until`, and has just been put off again.
  };

  Id formula;
  Kind kind;
  Id low;
  Id high;

  [[nodiscard]] auto key() const { return std::tie(formula, kind, low, high); }
  bool operator<(const Duty& other) const { return key() < other.key(); }
  bool operator==(const Duty& other) const { return key() == other.key(); }
};

/// An ordered set of duties, all of which must be met.
using Duties = Vector<Duty>;

/// Alternative sets of duties, none of which includes another. With no alternative it is
/// impossible, and with an empty one nothing is left to do.
class Alternatives {
 public:
  static Alternatives impossible(Budget& budget) { return Alternatives(budget); }
  static Alternatives only(Budget& budget, std::initializer_list<Duty> duties);

  /// Makes this the disjunction of the two.
  void allow(const Alternatives& other);

  /// Makes this the conjunction of the two.
  void require(const Alternatives& other);

  [[nodiscard]] auto begin() const { return sets_.begin(); }
  [[nodiscard]] auto end() const { return sets_.end(); }

 private:
  explicit Alternatives(Budget& budget) : budget_(&budget), sets_(&budget) {}
  void add(const Duties& duties);

  Budget* budget_;
  Vector<Duties> sets_;
};

}  // namespace bt::verify
