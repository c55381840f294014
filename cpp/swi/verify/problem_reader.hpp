#pragma once

#include <vector>

#include "logic/formula.hpp"
#include "logic/propositions.hpp"
#include "swi/tree/symbols.hpp"

namespace bt::swi {

struct Problem {
  logic::Formulas formulas;
  std::vector<logic::Specification> specifications;
  logic::Atoms atoms;
};

/// Reads `problem(Formulas, Specifications, Tests, Probes)`, as verify/problem.pl makes
/// it. Atoms and terms that only the tests mention are added to `symbols`.
Problem read_problem(PlTerm problem, Symbols& symbols);

}  // namespace bt::swi
