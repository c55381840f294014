#include "swi/verify/search_setup.hpp"

#include <stdexcept>
#include <utility>

#include "swi/prolog/c_stack.hpp"
#include "swi/verify/callbacks.hpp"

namespace bt::swi {
namespace {

constexpr double seconds_between_reports = 3;

/// The arguments of the record `setup` of verify/setup.pl.
namespace field {
constexpr std::size_t program = 1;
constexpr std::size_t name = 2;
constexpr std::size_t problem = 3;
constexpr std::size_t box = 4;
constexpr std::size_t hooks = 5;
constexpr std::size_t terms = 6;
constexpr std::size_t limits = 7;
constexpr std::size_t period = 8;
constexpr std::size_t idle = 9;
constexpr std::size_t switches = 10;
}  // namespace field

const Tree& read_tree(PlTerm setup, bool samples) {
  const Tree& tree = *tree_blob.get(setup[field::program]);
  require_c_stack(tree.levels());
  if (!samples) {
    require_finite_draws(tree.program());
  }
  return tree;
}

verify::TreeSystem::Options read_options(PlTerm setup, FactHooks* hooks, verify::LeafOdds odds) {
  verify::TreeSystem::Options options{hooks, read_period(setup[field::period])};
  for_each_item(setup[field::idle],
                [&](PlTerm id) { options.idle_variables.push_back(read_id(id)); });
  options.merges = options.drops_irrelevant_cells = false;
  for_each_item(setup[field::switches], [&](PlTerm name) {
    options.notes_coverage |= name_of(name) == "coverage";
    options.merges |= name_of(name) == "merging";
    options.drops_irrelevant_cells |= name_of(name) == "relevance";
  });
  options.odds = std::move(odds);
  return options;
}

}  // namespace

SearchSetup::SearchSetup(PlTerm setup, std::function<Progress()> progress, Use use)
    : sandbox_(setup[field::box]),
      subject_{read_tree(setup, use.samples), setup[field::name], sandbox_},
      progress_(std::move(progress)),
      report_(*use.report),
      next_report_(seconds_between_reports),
      budget_({}, [this] { heartbeat(); }),
      symbols_(tree().symbols()),
      problem_(read_problem(setup[field::problem], symbols_)),
      terms_(budget_, subject_, symbols_, setup[field::terms]),
      hooks_(setup[field::hooks].is_compound()
                 ? std::make_unique<FactHooks>(budget_, subject_, terms_,
                                               read_period(setup[field::period]),
                                               setup[field::hooks])
                 : nullptr),
      options_(read_options(setup, hooks_.get(), std::move(use.odds))),
      system_(budget_, tree().program(), problem_.atoms, terms_, options_) {
  const PlTerm limits = setup[field::limits];
  budget_.set_limits({limits[1].as_size_t(), limits[2].as_size_t(), limits[3].as_float()});
}

PlTerm SearchSetup::limit_term(logic::Limit limit) const {
  switch (limit) {
    case logic::Limit::States: return atom_term("max_states");
    case logic::Limit::Memory: return atom_term("max_memory");
    case logic::Limit::Time: return atom_term("max_time");
    default: return compound("system_memory", {count_term(budget_.peak_bytes())});
  }
}

PlTerm SearchSetup::outcome_of(const std::function<PlTerm()>& search) const {
  try {
    return search();
  } catch (logic::AtomFault& fault) {
    const PlTerm atom = count_term(std::exchange(fault.leaf, none));
    try {
      tree().throw_fault(fault);
    } catch (const Raised& error) {
      return compound("bad_atom", {atom, error.term()});
    }
  } catch (const Fault& fault) {
    tree().throw_fault(fault);
  } catch (const verify::Divergence&) {
    callback::refuse({atom_term("hidden_state")});
    throw std::logic_error("refuse/1 returned");
  }
}

void SearchSetup::heartbeat() {
  handle_signals();
  if (budget_.seconds() >= next_report_) {
    next_report_ = budget_.seconds() + seconds_between_reports;
    const PlFrame frame;
    const auto [states, ticks] = progress_();
    report_({count_term(states), count_term(ticks), float_term(budget_.seconds())});
  }
}

}  // namespace bt::swi
