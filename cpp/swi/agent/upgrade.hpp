#pragma once

// Moving agents to another definition of their tree. core/upgrade.pl says which nodes and which
// variables are the same in both.

#include "swi/agent/group.hpp"

namespace bt::swi {

/// Replaces `group` by one of its tree's present definition, unless that is the one that it has.
/// Binds `dropped` to a list of `halted(Node)`, `forgotten(Node)`, `variable(Id)` and `key(Key)`.
/// The error of a halt hook does not stop it, and is returned.
FirstError upgrade(std::shared_ptr<Group>& group, PlTerm dropped);

}  // namespace bt::swi
