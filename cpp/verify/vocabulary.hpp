#pragma once

#include "logic/formula.hpp"
#include "logic/graph.hpp"
#include "logic/table.hpp"

namespace bt::verify {

// The search is written in the terms of cpp/logic: its ids, tables, graphs and formulas.
using namespace logic;  // NOLINT(google-build-using-namespace)

}  // namespace bt::verify
