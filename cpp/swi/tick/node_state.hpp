#pragma once

// What the nodes of an agent remember, as terms and back. Nothing here depends on how cells are
// laid out, so a snapshot outlives a change of layout.

#include "swi/tick/stored_terms.hpp"
#include "swi/tree/tree.hpp"

namespace bt::swi {

/// A list of `Role(Node, Value)` for the cells that are not at rest. A timer is given as its age.
PlTerm node_facts(const Program& program, const Cell* cells, Clock& clock);

/// A list of `kept(Kind, Node, Child, Term)`, with 0 for no child. It leaves out the blackboard.
/// A plan is `plan(Term, Fingerprint, Facts, Items)`, with the same two lists for its own nodes.
PlTerm stored_items(const StoredTerms& stored, Clock& clock = stopped_clock);

/// Reads both lists into a state that is at rest. Returns false if no agent can be in the result.
bool restore_nodes(const Tree& tree, PlTerm facts, PlTerm items, Clock& clock, Cell* cells,
                   StoredTerms& stored);

}  // namespace bt::swi
