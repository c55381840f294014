#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/expression.hpp"
#include "engine/status.hpp"
#include "swi/prolog/terms.hpp"

namespace bt::swi {

atom_t status_atom(Status status);
std::optional<Status> status_of(PlTerm term);

/// The atoms and terms that a tree's expressions mention, by the numbers that the engine uses.
///
/// It holds no reference to the atoms: the term that they were read from must be kept.
class Symbols {
 public:
  Symbols();

  Cell intern(atom_t atom);
  [[nodiscard]] std::optional<Cell> find(atom_t atom) const;

  /// For each of our symbols the number that `other` gives it, or -1.
  [[nodiscard]] std::vector<Cell> numbers_in(const Symbols& other) const;

  TermRef add_term(PlTerm term);
  [[nodiscard]] const Record& term(TermRef constant) const { return terms_[-1 - constant]; }

  /// A value of any sort but Term.
  [[nodiscard]] PlTerm to_term(Sort sort, Cell value) const;
  [[nodiscard]] std::optional<Cell> from_term(Sort sort, PlTerm term) const;

 private:
  std::vector<atom_t> atoms_;
  std::unordered_map<atom_t, Cell> numbers_;
  std::vector<Record> terms_;
};

}  // namespace bt::swi
