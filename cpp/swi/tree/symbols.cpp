#include "swi/tree/symbols.hpp"

#include <array>
#include <cmath>

namespace bt::swi {
namespace {

const std::array<atom_t, 3> status_atoms{raw(PlAtom("success")), raw(PlAtom("failure")),
                                         raw(PlAtom("running"))};
const std::array<atom_t, 2> truth_atoms{raw(PlAtom("false")), raw(PlAtom("true"))};

template <class Value, std::size_t Size>
std::optional<Value> position_in(const std::array<atom_t, Size>& atoms, PlTerm term) {
  if (const auto atom = atom_of(term)) {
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

std::vector<Cell> Symbols::numbers_in(const Symbols& other) const {
  std::vector<Cell> numbers;
  numbers.reserve(atoms_.size());
  for (const atom_t atom : atoms_) {
    numbers.push_back(other.find(atom).value_or(-1));
  }
  return numbers;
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
      const auto real = real_of(term);
      return real && !std::isnan(*real) ? std::optional(from_real(*real)) : std::nullopt;
    }
    case Sort::Symbol: {
      const auto atom = atom_of(term);
      return atom ? find(*atom) : std::nullopt;
    }
    default: return integer_of(term);
  }
}

}  // namespace bt::swi
