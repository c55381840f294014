#include "swi/symbols.hpp"

#include <array>
#include <cmath>

namespace bt::swi {
namespace {

const std::array<atom_t, 3> status_atoms{PL_new_atom("success"), PL_new_atom("failure"),
                                         PL_new_atom("running")};
const std::array<atom_t, 2> truth_atoms{PL_new_atom("false"), PL_new_atom("true")};

template <class Value, std::size_t Size>
std::optional<Value> position_in(const std::array<atom_t, Size>& atoms, PlTerm term) {
  atom_t atom = 0;
  if (PL_get_atom(raw(term), &atom)) {
    for (std::size_t i = 0; i < Size; ++i) {
      if (atoms[i] == atom) {
        return static_cast<Value>(i);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

atom_t status_atom(Status status) { return status_atoms[static_cast<std::size_t>(status)]; }

std::optional<Status> status_of(PlTerm term) { return position_in<Status>(status_atoms, term); }

Symbols::Symbols() {
  for (const atom_t status : status_atoms) {
    intern(status);
  }
}

Cell Symbols::intern(atom_t atom) {
  const auto [entry, added] = numbers_.try_emplace(atom, static_cast<Cell>(atoms_.size()));
  if (added) {
    atoms_.push_back(atom);
  }
  return entry->second;
}

std::optional<Cell> Symbols::find(atom_t atom) const {
  const auto entry = numbers_.find(atom);
  return entry == numbers_.end() ? std::nullopt : std::optional(entry->second);
}

TermRef Symbols::add_term(PlTerm term) {
  terms_.emplace_back(term);
  return -static_cast<TermRef>(terms_.size());
}

PlTerm Symbols::to_term(Sort sort, Cell value) const {
  switch (sort) {
    case Sort::Boolean: return atom_term(truth_atoms[value]);
    case Sort::Real: return float_term(to_real(value));
    case Sort::Symbol: return atom_term(atoms_[value]);
    default: return integer_term(value);
  }
}

std::optional<Cell> Symbols::from_term(Sort sort, PlTerm term) const {
  switch (sort) {
    case Sort::Boolean: return position_in<Cell>(truth_atoms, term);
    case Sort::Real: {
      double real = 0;
      const bool read = succeeded(PL_get_float(raw(term), &real)) && !std::isnan(real);
      return read ? std::optional(from_real(real)) : std::nullopt;
    }
    case Sort::Symbol: {
      atom_t atom = 0;
      return PL_get_atom(raw(term), &atom) ? find(atom) : std::nullopt;
    }
    default: {
      Cell integer = 0;
      const bool read = term.is_integer() && PL_get_int64(raw(term), &integer);
      return read ? std::optional(integer) : std::nullopt;
    }
  }
}

}  // namespace bt::swi
