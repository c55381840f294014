#pragma once

#include "logic/budget.hpp"

#include <cstdint>
#include <tuple>
#include <vector>

namespace bt::logic {

/// Something that the ticks so far leave to the rest of a run.
struct Obligation {
  enum class Kind : std::uint8_t {
    Refute,  ///< The formula must be false, with these bounds in place of its own.
    Fulfil,  ///< It must be true.
    PutOff,  ///< It is an unbounded `until`, and has just been put off again.
  };

  Id formula;
  Kind kind;
  Id low;
  Id high;

  /// It is harder to fulfil a formula in a narrower window, and to refute it in a wider one.
  [[nodiscard]] bool implies(const Obligation& other) const {
    return formula == other.formula && kind == other.kind &&
           (kind == Kind::Refute ? low <= other.low && high >= other.high
                                 : low >= other.low && high <= other.high);
  }

  [[nodiscard]] auto key() const { return std::tie(formula, kind, low, high); }
  bool operator<(const Obligation& other) const { return key() < other.key(); }
  bool operator==(const Obligation& other) const { return key() == other.key(); }
};

/// An ordered set of obligations, all of which must be met.
using Obligations = Vector<Obligation>;

/// Alternative sets of obligations, none of which includes another. With no alternative it is
/// impossible, and with an empty one nothing is left to do.
class Alternatives {
 public:
  static Alternatives impossible(Budget& budget) { return Alternatives(budget); }
  static Alternatives only(Budget& budget, std::initializer_list<Obligation> obligations);

  /// Makes this the disjunction of the two.
  void allow(const Alternatives& other);

  /// Makes this the conjunction of the two.
  void require(const Alternatives& other);

  [[nodiscard]] auto begin() const { return sets_.begin(); }
  [[nodiscard]] auto end() const { return sets_.end(); }

 private:
  explicit Alternatives(Budget& budget) : budget_(&budget), sets_(&budget) {}
  void add(const Obligations& obligations);

  Budget* budget_;
  Vector<Obligations> sets_;
};

}  // namespace bt::logic
