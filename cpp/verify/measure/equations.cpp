#include "verify/measure/equations.hpp"

#include <queue>

namespace bt::measure {

Equations::Equations(Budget& budget, Id size, double& allowance)
    : budget_(budget),
      allowance_(allowance),
      rows_(&budget),
      order_(&budget),
      places_(size, no_id, &budget) {
  rows_.reserve(size);
  for (Id row = 0; row < size; ++row) {
    rows_.push_back({Vector<Term>(&budget), Vector<Id>(&budget)});
  }
}

void Equations::add_term(Id row, Id column, Real probability) {
  if (column != row) {
    rows_[row].terms.push_back({probability, column});
  }
}

void Equations::add_constant(Id row, Real factor, Pair constant) {
  rows_[row].constant[0] += factor * constant[0];
  rows_[row].constant[1] += factor * constant[1];
}

std::optional<Vector<Equations::Pair>> Equations::solve() {
  if (!eliminate(rows_.size())) {
    return std::nullopt;
  }
  Vector<Pair> values(rows_.size(), &budget_);
  for (auto row = order_.rbegin(); row != order_.rend(); ++row) {
    for (const Term& term : rows_[*row].terms) {
      add_constant(*row, term.probability, values[term.column]);
    }
    values[*row] = rows_[*row].constant;
  }
  return values;
}

// The last row is left with what is gathered between two of its visits.
std::optional<Equations::Real> Equations::ratio() {
  if (!eliminate(rows_.size() - 1)) {
    return std::nullopt;
  }
  const auto is_left = [](const Row& row) { return !row.is_eliminated; };
  const Pair sums = std::find_if(rows_.begin(), rows_.end(), is_left)->constant;
  return std::isnormal(sums[1]) ? std::optional(sums[0] / sums[1]) : std::nullopt;
}

bool Equations::eliminate(std::size_t count) {
  std::priority_queue<Word, Vector<Word>, std::greater<>> queue(std::greater<>{},
                                                                Vector<Word>(&budget_));
  for (Id row = 0; row < rows_.size(); ++row) {
    join_equal_columns(row);
  }
  for (Id row = 0; row < rows_.size(); ++row) {
    queue.push(pair_word(cost(row), row));
  }
  while (order_.size() < count) {
    const Word top = queue.top();
    queue.pop();
    const auto id = static_cast<Id>(top);
    // A cost is brought up to date only here. One that has fallen makes the order a little worse.
    if (const Word now = pair_word(cost(id), id); now > top) {
      queue.push(now);
      continue;
    }
    const Real total = leaving(id);
    if (allowance_ < 0 || !std::isnormal(total)) {
      return false;
    }
    Row& row = rows_[id];
    row.is_eliminated = true;
    row.exit /= total;
    row.constant = {row.constant[0] / total, row.constant[1] / total};
    for (Term& term : row.terms) {
      term.probability /= total;
      --rows_[term.column].user_count;
    }
    for (const Id user : row.users) {
      if (!rows_[user].is_eliminated) {
        substitute(id, user);
      }
    }
    row.users = Vector<Id>(&budget_);
    order_.push_back(id);
  }
  return true;
}

void Equations::join_equal_columns(Id row) {
  budget_.spend();
  Vector<Term>& terms = rows_[row].terms;
  allowance_ -= static_cast<double>(terms.size() + 1);
  Id kept = 0;
  for (const Term term : terms) {
    if (places_[term.column] != no_id) {
      terms[places_[term.column]].probability += term.probability;
      continue;
    }
    places_[term.column] = kept;
    terms[kept++] = term;
    rows_[term.column].users.push_back(row);
    ++rows_[term.column].user_count;
  }
  terms.resize(kept);
  for (const Term& term : terms) {
    places_[term.column] = no_id;
  }
}

void Equations::substitute(Id row, Id user) {
  budget_.spend();
  Vector<Term>& terms = rows_[user].terms;
  allowance_ -= static_cast<double>(terms.size() + rows_[row].terms.size());
  for (Id place = 0; place < terms.size(); ++place) {
    places_[terms[place].column] = place;
  }
  const Id own_place = std::exchange(places_[row], no_id);
  const Real factor = terms[own_place].probability;
  add_exit(user, factor * rows_[row].exit);
  add_constant(user, factor, rows_[row].constant);
  for (const Term& term : rows_[row].terms) {
    if (places_[term.column] != no_id) {
      terms[places_[term.column]].probability += factor * term.probability;
    } else if (term.column != user) {
      terms.push_back({factor * term.probability, term.column});
      rows_[term.column].users.push_back(user);
      ++rows_[term.column].user_count;
    }
  }
  terms[own_place] = terms.back();
  terms.pop_back();
  for (const Term& term : terms) {
    places_[term.column] = no_id;
  }
}

Equations::Real Equations::leaving(Id row) const {
  Real total = rows_[row].exit;
  for (const Term& term : rows_[row].terms) {
    total += term.probability;
  }
  return total;
}

/// How many terms its elimination may add (Markowitz, 1957). A state in which the chain stays for
/// an astronomical time goes last, since the numbers would soon overflow.
Id Equations::cost(Id row) const {
  static const Real ages = std::sqrt(std::sqrt(std::numeric_limits<Real>::max()));
  if (leaving(row) * ages < std::max(Real{1}, rows_[row].constant[1])) {
    return no_id;
  }
  const Word terms = Word{rows_[row].user_count} * rows_[row].terms.size();
  return static_cast<Id>(std::min(terms, Word{no_id - 1}));
}

}  // namespace bt::measure
