#pragma once

#include <vector>

#include "swi/tree/symbols.hpp"
#include "verify/formula.hpp"
#include "verify/propositions.hpp"

namespace bt::swi {

struct Problem {
  verify::Formulas formulas;
  std::vector<verify::Specification> specifications;
  verify::Atoms atoms;
};

/// Reads `problem(Formulas, Specifications, Tests, Probes)`, as verify/problem.pl makes
/// it. Atoms and terms that only the tests mention are added to `symbols`.
Problem read_problem(PlTerm problem, Symbols& symbols);

}  // namespace bt::swi
