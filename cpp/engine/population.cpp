// Who belongs to a population: births, deaths and the order of a round.

#include "engine/population.hpp"

#include "engine/fault.hpp"
#include "engine/random.hpp"

namespace bt {
namespace {

/// A member is known by the address of its cells, so it needs one if it is to be known at all.
std::size_t stride_for(const Program& program, bool is_alone) {
  const Code& code = program.code();
  const bool is_known = code.uses_self || code.needs_population;
  return is_alone ? program.cell_count()
                  : std::max<std::size_t>(program.own_cell_count(), is_known ? 1 : 0);
}

}  // namespace

Population::Population(const Program& program, std::size_t size, Options options,
                       Surroundings* around)
    : program_(program),
      options_(options),
      around_(around),
      stride_(stride_for(program, around == nullptr)),
      outcomes_(size, Outcome::NotTicked),
      living_(size) {
  options_.limit = program.may_spawn() ? std::max(options.limit, size) : size;
  // Memory that is only reserved costs nothing, and births then leave all pointers good.
  cells_.reserve(stride_ * options_.limit);
  cells_.resize(stride_ * size);
  for (const Variable& variable : program.variables()) {
    variable_cells_ += variable.has_cells() && !variable.is_shared() ? variable.size : 0;
  }
}

std::size_t Population::add_child(std::size_t parent) {
  const auto vacant = std::find(outcomes_.begin() + static_cast<std::ptrdiff_t>(first_vacant_),
                                outcomes_.end(), Outcome::Vacant);
  const auto child = first_vacant_ = static_cast<std::size_t>(vacant - outcomes_.begin());
  if (child == options_.limit) {
    throw Fault(Fault::Kind::PastLimit, static_cast<Cell>(child), "population_limit");
  }
  has_grown_ = child == size();
  if (has_grown_) {
    cells_.resize((child + 1) * stride_);
    outcomes_.push_back(Outcome::Vacant);
  }
  born_.push_back(static_cast<std::uint32_t>(child));
  outcomes_[child] = Outcome::Unborn;
  std::copy_n(cells(parent), variable_cells_, cells(child));
  std::fill(cells(child) + variable_cells_, cells(child + 1), 0);
  if (const CellIndex generator = program_.code().generator; generator != none) {
    cells(child)[generator] = static_cast<Cell>(random::next(cells(parent)[generator]));
  }
  return child;
}

void Population::take_back_child() {
  const std::size_t child = born_.back();
  born_.pop_back();
  around_->forget(child);
  outcomes_[child] = Outcome::Vacant;
  if (has_grown_) {
    outcomes_.pop_back();
    cells_.resize(child * stride_);
  }
}

void Population::kill(std::size_t agent) {
  dead_.push_back(static_cast<std::uint32_t>(agent));
  outcomes_[agent] = Outcome::Dying;
  --living_;
  note_move(agent);
}

std::optional<std::size_t> Population::next_to_halt() {
  return halted_ < dead_.size() ? std::optional<std::size_t>(dead_[halted_++]) : std::nullopt;
}

void Population::end_round() {
  if (halted_ > 0) {
    generations_.resize(size());
  }
  for (std::size_t i = 0; i < halted_; ++i) {
    const std::size_t agent = dead_[i];
    outcomes_[agent] = Outcome::Vacant;
    ++generations_[agent];
    first_vacant_ = std::min(first_vacant_, agent);
    around_->forget(agent);
  }
  dead_.erase(dead_.begin(), dead_.begin() + static_cast<std::ptrdiff_t>(halted_));
  halted_ = 0;
  for (const std::size_t agent : born_) {
    outcomes_[agent] = Outcome::NotTicked;
    note_move(agent);
  }
  living_ += born_.size();
  born_.clear();
}

void Population::vacate(std::size_t agent) {
  outcomes_[agent] = Outcome::Vacant;
  --living_;
  note_move(agent);
  around_->forget(agent);
}

void Population::take_places_from(const Population& other) {
  for (std::size_t agent = 0; agent < size(); ++agent) {
    if (!other.is_living(agent)) {
      vacate(agent);
    }
  }
  generations_ = other.generations_;
  rounds = other.rounds;
}

void Population::find_neighbours(std::size_t agent, double radius, std::vector<Neighbour>& found) {
  if (!index_) {
    index_.emplace(program_, *this);
  }
  index_->find(agent, radius, found);
}

void Population::readmit() {
  // memchr is several times faster than std::find, and this runs before the threads start.
  if (!outcomes_.empty() && std::memchr(outcomes_.data(), static_cast<int>(Outcome::Error),
                                        outcomes_.size()) != nullptr) {
    std::replace(outcomes_.begin(), outcomes_.end(), Outcome::Error, Outcome::NotTicked);
  }
}

/// Puts the living in a fresh random order, by the method of Fisher and Yates, and counts them.
std::size_t Population::shuffle() {
  // With the seed's bits inverted, these draws differ from those of every member.
  Cell generator = random::generator_from(~random::member_seed(options_.seed, rounds));
  order_.resize(living_);
  std::size_t count = 0;
  for (std::uint32_t agent = 0; agent < size(); ++agent) {
    if (outcomes_[agent] < Outcome::Dying) {
      const std::size_t place = random::below(count + 1, generator);
      order_[count++] = order_[place];
      order_[place] = agent;
    }
  }
  return count;
}

}  // namespace bt
