#include "verify/checker.hpp"

#include <doctest/doctest.h>

#include <array>
#include <random>
#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace bt::verify {
namespace {

struct Move {
  Word target;
  Word label;
};

/// Starts in state 0. A state without a move raises an error.
class Rule final : public System {
 public:
  explicit Rule(std::function<std::vector<Move>(Word)> moves) : moves_(std::move(moves)) {}

  [[nodiscard]] std::size_t state_bits() const override { return word_bits; }
  [[nodiscard]] std::size_t atom_count() const override { return 2; }

  void initial_states(Sink& sink) override { sink.add(std::array<Word, 2>{}.data()); }

  bool ticks(const Word* state, Sink& sink) override {
    const std::vector<Move> moves = moves_(*state);
    for (const Move move : moves) {
      sink.add(std::array{move.target, move.label}.data());
    }
    return !moves.empty();
  }

 private:
  std::function<std::vector<Move>(Word)> moves_;
};

// Label bit 0 is p, and bit 1 is q.
enum Name : Id { p, truth, eventually_p, p_within_200, not_p, stays_not_p, reaches_p };

Formulas formulas() {
  return {{Operator::Atom, {}, 0},
          {Operator::Conjunction, {}},
          {Operator::Until, {truth, p}},
          {Operator::Until, {truth, p}, no_id, 0, 200},
          {Operator::Negation, {p}},
          {Operator::ExistsAlways, {not_p}},
          {Operator::Negation, {stays_not_p}}};
}

Verdict check(Rule rule, Specification specification, Limits limits = {}) {
  Budget budget(limits);
  const Formulas all = formulas();
  return Checker(budget, rule, all, {std::move(specification)}).run().front();
}

/// Counts for ever, with p in the tick that ends at `goal`, or else in all other ticks.
Rule counter(Word goal, bool p_at_goal) {
  return Rule([=](Word n) {
    return std::vector<Move>{{n + 1, (n + 1 == goal) == p_at_goal ? 1U : 0U}};
  });
}

TEST_CASE("a table numbers rows as a map would") {
  for (const std::size_t bits : {12U, 32U, 33U, 64U, 130U}) {
    Budget budget;
    Table table(budget, bits);
    std::unordered_map<Word, Id> expected;
    std::mt19937_64 random(bits);
    bool agrees = true;
    for (int i = 0; i < 50000; ++i) {
      const Word key = (random() % 4096) << (std::min(bits, word_bits) - 12);
      const std::array<Word, 3> row{bits > word_bits ? 0 : key, key, 1};
      const auto [known, is_new] = expected.try_emplace(key, expected.size());
      const Table::Entry entry = table.intern(row.data());
      agrees = agrees && entry.id == known->second && entry.is_new == is_new;
    }
    CHECK(agrees);
  }
}

TEST_CASE("an invariant's counterexample is a shortest one") {
  const Rule doubling([](Word n) {
    return std::vector<Move>{{n + 1, n + 1 == 100 ? 0U : 1U}, {n * 2, n == 50 ? 0U : 1U}};
  });
  const Verdict verdict = check(doubling, {Logic::Invariant, p, {}});
  CHECK(verdict.kind == Verdict::Kind::Violated);
  CHECK(verdict.counterexample.steps.size() == 9);  // 1 2 3 6 12 24 25 50 100
}

TEST_CASE("each limit gives unknown") {
  const Specification always_p{Logic::Invariant, p, {}};
  Limits states;
  states.states = 1000;
  Limits memory;
  memory.bytes = 100000;
  CHECK(check(counter(0, false), always_p, states).limit == Limit::States);
  CHECK(check(counter(0, false), always_p, states).kind == Verdict::Kind::Unknown);
  CHECK(check(counter(0, false), always_p, memory).limit == Limit::Memory);

  Limits time;
  time.seconds = 0;
  Budget budget(time);
  CHECK_THROWS_AS(budget.spend(), LimitReached);
}

TEST_CASE("the heartbeat can abandon a search") {
  Budget budget({}, [] { throw std::domain_error("stop"); });
  CHECK_THROWS_AS(budget.spend(), std::domain_error);
}

TEST_CASE("a bounded eventuality counts ticks from 0, even in an endless system") {
  Limits limits;
  limits.states = 10000;
  const Specification soon{Logic::Ltl, p_within_200, {}};
  CHECK(check(counter(201, true), soon, limits).kind == Verdict::Kind::Unknown);
  const Verdict late = check(counter(202, true), soon, limits);
  CHECK(late.kind == Verdict::Kind::Violated);
  CHECK(late.counterexample.steps.size() == 201);
  CHECK_FALSE(late.counterexample.loop_start);
}

TEST_CASE("fairness rules out a loop that never meets it") {
  // State 1 may wait for ever, without q, or go on to p.
  const Rule waiting([](Word n) {
    return n == 1 ? std::vector<Move>{{1, 0}, {2, 2}}
                  : std::vector<Move>{{n == 0 ? 1U : 2U, n == 0 ? 0U : 3U}};
  });
  for (Specification liveness :
       {Specification{Logic::Ltl, eventually_p, {}}, Specification{Logic::Ctl, reaches_p, {}}}) {
    const Verdict unfair = check(waiting, liveness);
    CHECK(unfair.kind == Verdict::Kind::Violated);
    CHECK(unfair.counterexample.steps.size() == 2);
    CHECK(unfair.counterexample.loop_start == 1);
    liveness.fairness = {1};
    CHECK(check(waiting, liveness).kind == Verdict::Kind::Holds);
  }
}

TEST_CASE("a run-time error ends the counterexample of an open specification") {
  const Rule failing([](Word n) {
    return n == 3 ? std::vector<Move>{} : std::vector<Move>{{n + 1, 1}};
  });
  const Verdict verdict = check(failing, {Logic::Ctl, reaches_p, {}});
  REQUIRE(verdict.counterexample.steps.size() == 4);
  CHECK(verdict.counterexample.steps.back().target == no_id);
}

TEST_CASE("repeated ticks are stored once") {
  Rule repeating([](Word) { return std::vector<Move>(1000, {0, 1}); });
  Budget budget;
  Explorer explorer(budget, repeating, true);
  CHECK_FALSE(explorer.advance());
  CHECK(explorer.tick_count() == 1000);
  CHECK(explorer.graph().edge_count() == 1);
}

}  // namespace
}  // namespace bt::verify
