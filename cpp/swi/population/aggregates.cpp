// Counts, sums and extremes over the living members of a population.

#include "engine/assembler.hpp"
#include "swi/agent/turn.hpp"
#include "swi/prolog/c_stack.hpp"
#include "swi/prolog/predicate.hpp"
#include "swi/tree/expression_reader.hpp"

namespace bt::swi {
namespace {

/// Deaths leave the living scattered. Listing a batch of them first saves a mispredicted branch for
/// each, and lets their cells be fetched together.
template <class Visit>
void for_each_living(const Population& members, Visit&& visit) {
  constexpr std::size_t places_between_polls = 1U << 16U;
  std::array<std::size_t, 128> batch{};
  for (std::size_t first = 0; first < members.size(); first += batch.size()) {
    const std::size_t end = std::min(first + batch.size(), members.size());
    std::size_t count = 0;
    for (std::size_t place = first; place < end; ++place) {
      batch[count] = place;
      count += members.is_living(place) ? 1 : 0;
    }
    for (std::size_t i = 0; i < count; ++i) {
      platform::prefetch(members.cells(batch[i]));
    }
    std::for_each_n(batch.begin(), count, visit);
    if (first % places_between_polls == 0) {
      handle_signals();
    }
  }
}

/// An expression that is not part of the tree, compiled for one member after another.
class MemberRoutine final : public Bindings {
 public:
  MemberRoutine(Group& group, PlTerm expression)
      : group_(group), symbols_(group.tree()->symbols()), clock_(group.options().clock) {
    Assembler assembler(group.tree()->program().variables(), code_);
    routine_ = assembler.routine({}, ExpressionReader(symbols_).expression(expression));
    assembler.link_shared_variables();
    require_c_stack(code_.derivation_depth);
  }

  /// Combines the values by an operation. Nothing if no member is living.
  std::optional<Cell> fold(const Operation& operation) {
    Population& members = group_.population();
    Workspace workspace(code_);
    workspace.surroundings = group_.surroundings();
    // Members without cells cannot be told apart by them.
    Surroundings without_members;
    if (members.stride() == 0) {
      without_members = *workspace.surroundings;
      without_members.members = nullptr;
      workspace.surroundings = &without_members;
    }
    Machine machine(code_, {no_hooks, *this, random_draws, clock_}, workspace);
    std::optional<Cell> result;
    try {
      for_each_living(members, [&](std::size_t member) {
        member_ = member;
        workspace.self = static_cast<Cell>(member) + 1;
        machine.set_state(members.cells(member));
        const Cell value = machine.run(routine_);
        result = result ? operation.apply(*result, value) : value;
      });
    } catch (const Fault& fault) {
      group_.tree()->throw_fault(fault, member_);
    }
    return result;
  }

  bool same_term(TermRef left, TermRef right) override {
    const auto term_at = [&](TermRef term) {
      return term < 0 ? symbols_.term(term) : group_.blackboard(member_).term_at(term);
    };
    return term_at(left).has_same_term(term_at(right));
  }

 private:
  Group& group_;
  Symbols symbols_;
  TickClock clock_;
  Code code_;
  Address routine_ = none;
  std::size_t member_ = 0;
};

}  // namespace

// living_count(+Population, -Count)
BT_PREDICATE(living_count, 2) {
  return Turn::with_population(
      A1, [&](const Turn& turn) { return A2.unify_integer(turn.group().population().living()); });
}

// population_program(+Population, -Program)
BT_PREDICATE(population_program, 2) {
  return Turn::with_population(
      A1, [&](const Turn& turn) { return unify(A2, tree_blob.make(turn.group().tree())); });
}

// fold_population(+Population, +Program, +Operation, +IR, -Result) is semidet.
//
// Result is `Count-Value`, or `empty`. Fails if the population no longer has that Program.
BT_PREDICATE(fold_population, 5) {
  const std::string_view name = name_of(A3);
  return Turn::with_population(A1, [&](const Turn& turn) {
    Group& group = turn.group();
    if (group.tree() != tree_blob.get(A2)) {
      return false;
    }
    const auto result = MemberRoutine(group, A4).fold(operations()[find_operation(name).value()]);
    if (!result) {
      return unify(A5, atom_term("empty"));
    }
    const PlTerm count = count_term(group.population().living());
    const PlTerm value = name[0] == 'f' ? float_term(to_real(*result)) : integer_term(*result);
    return unify(A5, compound("-", {count, value}));
  });
}

}  // namespace bt::swi
