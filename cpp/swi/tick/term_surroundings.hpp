#pragma once

#include "engine/surroundings.hpp"
#include "swi/tick/stored_terms.hpp"

namespace bt::swi {

/// Surroundings that also say where the variables of type `any` are.
class TermSurroundings : public Surroundings {
 public:
  std::uint32_t first_shared_slot = none;
  /// For each term slot from that one on, the slot in `worlds_terms`.
  std::vector<std::uint32_t> worlds_slots;
  StoredTerms* worlds_terms = nullptr;
  StoredTerms* childs_terms = nullptr;  ///< during a birth
};

}  // namespace bt::swi
