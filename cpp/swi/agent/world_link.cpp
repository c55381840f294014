#include "swi/agent/world_link.hpp"

namespace bt::swi {
namespace {

/// `numbers` has the world's number for each of our symbols.
bool have_same_values(const Variable& ours, const Variable& worlds,
                      const std::vector<Cell>& numbers) {
  if (ours.sort != worlds.sort) {
    return false;
  }
  std::vector<Cell> members = ours.domain.members;
  if (ours.sort != Sort::Symbol) {
    return ours.domain.low == worlds.domain.low && ours.domain.high == worlds.domain.high &&
           members == worlds.domain.members;
  }
  for (Cell& symbol : members) {
    symbol = numbers[symbol];
  }
  std::sort(members.begin(), members.end());
  return members == worlds.domain.members;
}

}  // namespace

std::optional<VariableId> link_to_world(const Tree& tree, const Blackboard& world,
                                        TermSurroundings& around) {
  const PlFrame frame;
  std::vector<Cell> to_world = tree.symbols().numbers_in(world.tree().symbols());
  std::vector<Cell*> shared;
  std::vector<std::uint32_t> slots;
  std::uint32_t first_slot = none;
  for (const VariableId id : tree.program().shared_variables()) {
    const Variable& ours = tree.program().variables()[id];
    const auto partner = world.tree().find_variable(atom_term(tree.variable_name(id)));
    const Variable* const worlds =
        partner ? &world.tree().program().variables()[*partner] : nullptr;
    if (worlds == nullptr || worlds->is_derived() ||
        tree.shape(id) != world.tree().shape(*partner) ||
        !have_same_values(ours, *worlds, to_world)) {
      return id;
    }
    shared.push_back(ours.has_cells() ? world.cells_of(*worlds) : nullptr);
    for (std::uint32_t i = 0; !ours.has_cells() && i < ours.size; ++i) {
      first_slot = std::min(first_slot, ours.first);
      slots.push_back(worlds->first + i);
    }
  }
  around.from_world = world.tree().symbols().numbers_in(tree.symbols());
  around.to_world = std::move(to_world);
  around.shared = std::move(shared);
  around.first_shared_slot = first_slot;
  around.worlds_slots = std::move(slots);
  around.worlds_terms = &world.stored();
  return std::nullopt;
}

}  // namespace bt::swi
