#include "swi/tick/blackboard.hpp"

#include <algorithm>

#include "engine/population.hpp"
#include "swi/prolog/c_stack.hpp"
#include "swi/tree/expression_reader.hpp"

namespace bt::swi {
namespace {

/// A derived variable may compare terms, and needs nothing else from outside.
class TermComparer final : public Bindings {
 public:
  explicit TermComparer(const Blackboard& blackboard) : blackboard_(blackboard) {}

  bool same_term(TermRef left, TermRef right) override {
    return blackboard_.same_term(left, right);
  }

 private:
  const Blackboard& blackboard_;
};

/// Prolog ends the process if it has no memory for a record, whereas C++ throws.
void require_spare_memory() {
  constexpr std::size_t bytes = std::size_t{8} << 20U;
  void* volatile spare = ::operator new(bytes);
  ::operator delete(spare);
}

class SignalHandler final : public Clock {
 public:
  void poll() override { handle_signals(); }
};

}  // namespace

/// Nothing for a key of an open blackboard.
std::optional<VariableId> Blackboard::resolve(PlTerm key, NodeId user) const {
  const std::optional<VariableId> id = tree_.find_variable(key, user);
  if (!id && !(tree_.is_open() && key.is_ground() && key.is_acyclic())) {
    tree_.throw_problem(user, compound("bad_key", {key}), member_);
  }
  return id;
}

/// An undeclared key is that of the innermost scope that has it, or else that of the user's own.
PlTerm Blackboard::full_key(PlTerm key, NodeId user) const {
  const std::vector<PlTerm> keys = tree_.keys().full_keys(key, user);
  const auto is_set = [&](PlTerm each) { return stored_.entries.count(canonical_text(each)) != 0; };
  const auto found = keys.size() == 1 ? keys.end() : std::find_if(keys.begin(), keys.end(), is_set);
  return found == keys.end() ? keys.front() : *found;
}

std::optional<PlTerm> Blackboard::get(PlTerm key, NodeId reader) const {
  if (const auto id = resolve(key, reader)) {
    return value(*id);
  }
  const auto entry = stored_.entries.find(canonical_text(full_key(key, reader)));
  return entry == stored_.entries.end() ? std::nullopt : std::optional(entry->second.term()[2]);
}

void Blackboard::set(PlTerm key, PlTerm value, NodeId writer) {
  if (const auto id = resolve(key, writer)) {
    set_value(*id, value, writer);
  } else {
    const PlTerm full = full_key(key, writer);
    std::string text = canonical_text(full);
    if (stored_.entries.count(text) == 0) {
      require_spare_memory();
    }
    Record entry(compound("=", {full, value}));
    stored_.entries[std::move(text)] = std::move(entry);
  }
}

void Blackboard::check_settable(PlTerm key, PlTerm value) const {
  if (const auto id = resolve(key, none)) {
    require_writable(*id, none);
    Elements elements;
    parse(*id, 0, value, none, elements);
  }
}

PlTerm Blackboard::value(VariableId id) const {
  std::uint32_t offset = 0;
  return read(id, 0, offset);
}

PlTerm Blackboard::read(VariableId id, std::size_t dimension, std::uint32_t& offset) const {
  const auto& shape = tree_.shape(id);
  if (dimension == shape.size()) {
    return element(id, offset++);
  }
  ListBuilder list;
  for (std::uint32_t i = 0; i < shape[dimension]; ++i) {
    list.add([&] { return read(id, dimension + 1, offset); });
  }
  return list.close();
}

PlTerm Blackboard::element(VariableId id, std::uint32_t offset) const {
  const Variable& variable = tree_.program().variables()[id];
  const Cell value = variable.is_derived()  ? derive(id, offset)
                     : variable.has_cells() ? load(variable, offset)
                                            : variable.first + offset;
  return variable.sort == Sort::Term ? term_at(value).term()
                                     : tree_.symbols().to_term(variable.sort, value);
}

Cell Blackboard::derive(VariableId id, Cell offset) const {
  require_c_stack(tree_.program().code().derivation_depth);
  TermComparer comparer(*this);
  SignalHandler clock;
  Machine machine(tree_.program().code(), {no_hooks, comparer, random_draws, clock}, workspace_);
  machine.set_state(cells_);
  machine.set_inputs(&offset);
  try {
    return machine.run(tree_.program().reader(id));
  } catch (const Fault& fault) {
    tree_.throw_fault(fault, member_);
  }
}

void Blackboard::set_value(VariableId id, PlTerm value, NodeId writer) {
  require_writable(id, writer);
  const Variable& variable = tree_.program().variables()[id];
  if (variable.has_cells() && tree_.shape(id).empty()) {
    store(variable, 0, parse_cell(id, value, writer));
    return;
  }
  Elements elements;
  parse(id, 0, value, writer, elements);
  for (std::uint32_t i = 0; i < variable.size; ++i) {
    if (variable.has_cells()) {
      store(variable, i, elements.cells[i]);
    } else {
      store(variable.first + i, std::move(elements.terms[i]));
    }
  }
}

bool Blackboard::set_if_fits(VariableId id, PlTerm value) {
  if (tree_.program().variables()[id].is_derived() || !fits(id, 0, value)) {
    return false;
  }
  set_value(id, value);
  return true;
}

bool Blackboard::fits(VariableId id, std::size_t dimension, PlTerm value) const {
  if (const auto& shape = tree_.shape(id); dimension < shape.size()) {
    bool all_fit = length_of(value) == shape[dimension];
    if (all_fit) {
      for_each_item(value, [&](PlTerm item) { all_fit &= fits(id, dimension + 1, item); });
    }
    return all_fit;
  }
  const Variable& variable = tree_.program().variables()[id];
  if (!variable.has_cells()) {
    return true;
  }
  const std::optional<Cell> cell = tree_.symbols().from_term(variable.sort, value);
  return cell && variable.domain.contains(*cell);
}

void Blackboard::require_writable(VariableId id, NodeId writer) const {
  if (tree_.program().variables()[id].is_derived()) {
    tree_.throw_problem(writer, compound("read_only", {id_term(id)}), member_);
  }
}

void Blackboard::parse(VariableId id, std::size_t dimension, PlTerm value, NodeId writer,
                       Elements& elements) const {
  const auto& shape = tree_.shape(id);
  if (dimension < shape.size()) {
    if (length_of(value) != shape[dimension]) {
      const PlTerm depth = count_term(dimension);
      tree_.throw_problem(writer, compound("bad_array", {id_term(id), depth, value}), member_);
    }
    for_each_item(value, [&](PlTerm item) { parse(id, dimension + 1, item, writer, elements); });
  } else if (tree_.program().variables()[id].has_cells()) {
    elements.cells.push_back(parse_cell(id, value, writer));
  } else {
    elements.terms.emplace_back(value);
  }
}

Cell Blackboard::parse_cell(VariableId id, PlTerm value, NodeId writer) const {
  const Variable& variable = tree_.program().variables()[id];
  const std::optional<Cell> cell = tree_.symbols().from_term(variable.sort, value);
  if (!cell || !variable.domain.contains(*cell)) {
    tree_.throw_problem(writer, compound("bad_value", {id_term(id), value}), member_);
  }
  return *cell;
}

const Surroundings* Blackboard::keeper(const Variable& variable) const {
  return variable.is_shared() ? workspace_.surroundings : nullptr;
}

Cell* Blackboard::cells_of(const Variable& variable) const {
  const Surroundings* const around = keeper(variable);
  return around == nullptr ? cells_ + variable.first : around->shared[variable.shared];
}

Cell Blackboard::load(const Variable& variable, std::uint32_t offset) const {
  const Cell value = cells_of(variable)[offset];
  const Surroundings* const around = keeper(variable);
  return around != nullptr && variable.sort == Sort::Symbol ? around->from_world[value] : value;
}

void Blackboard::store(const Variable& variable, std::uint32_t offset, Cell value) {
  const Surroundings* const around = keeper(variable);
  cells_of(variable)[offset] =
      around != nullptr && variable.sort == Sort::Symbol ? around->to_world[value] : value;
  if (variable.is_coordinate && member_) {
    workspace_.surroundings->members->note_move(*member_);
  }
}

void Blackboard::copy_cells(const Variable& variable, Cell* cells) const {
  for (std::uint32_t i = 0; i < variable.size; ++i) {
    cells[variable.first + i] = load(variable, i);
  }
}

std::pair<StoredTerms*, StoredTerms::Key> Blackboard::place_of(TermRef slot) const {
  StoredTerms* owner = &stored_;
  auto number = static_cast<std::uint32_t>(slot);
  if (const auto* const around = dynamic_cast<TermSurroundings*>(workspace_.surroundings)) {
    if (number >= around->first_shared_slot) {
      owner = around->worlds_terms;
      number = around->worlds_slots[number - around->first_shared_slot];
    } else if (around->childs_terms != nullptr) {
      owner = around->childs_terms;
    }
  }
  return {owner, StoredTerms::slot_key(number)};
}

void Blackboard::store(TermRef slot, Record term) {
  const auto [owner, key] = place_of(slot);
  owner->terms[key] = std::move(term);
}

Record Blackboard::term_at(TermRef reference) const {
  if (reference < 0) {
    return tree_.symbols().term(reference);
  }
  const auto [owner, key] = place_of(reference);
  return owner->terms.at(key);
}

bool Blackboard::same_term(TermRef left, TermRef right) const {
  const Record one = term_at(left);
  return one.has_same_term(term_at(right));
}

void Blackboard::store_term(TermRef slot, Sort sort, Cell value) {
  const PlFrame frame;
  Record term = sort == Sort::Term ? term_at(value) : Record(tree_.symbols().to_term(sort, value));
  store(slot, std::move(term));
}

}  // namespace bt::swi
