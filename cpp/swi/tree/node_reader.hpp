#pragma once

#include "engine/program.hpp"
#include "swi/tree/expression_reader.hpp"

namespace bt::swi {

/// Adds to the blueprint a list of `node(Id, Parent, Kind, Labels, Source)`, as core/model.pl
/// describes them.
void read_nodes(PlTerm nodes, ExpressionReader& expressions, Blueprint& blueprint);

}  // namespace bt::swi
