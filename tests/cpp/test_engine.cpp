#include <doctest/doctest.h>

#include <future>
#include <map>
#include <string>

#include "engine/fault.hpp"
#include "engine/population.hpp"
#include "engine/ticker.hpp"
#include "engine/turn_lock.hpp"

using namespace bt;

namespace {

/// Gives each action a set status, and logs `t` for a tick and `h` for a halt, with the node's id.
struct ScriptedLeaves : Leaves {
  Status action(NodeId leaf, bool /*first_tick*/) override {
    log += "t" + std::to_string(leaf) + " ";
    return statuses.at(leaf);
  }
  void halt_action(NodeId leaf) override { log += "h" + std::to_string(leaf) + " "; }

  std::map<NodeId, Status> statuses;
  std::string log;
};

/// One agent of a root over `count` actions.
struct Rig {
  Rig(NodeSpec root, std::uint32_t count) : program(blueprint(root, count)) {}

  static Blueprint blueprint(NodeSpec root, std::uint32_t count) {
    Blueprint result;
    result.nodes.assign(count + 1, {NodeKind::Action, Program::root});
    result.nodes[Program::root] = root;
    return result;
  }

  std::string tick(std::map<NodeId, Status> statuses) {
    leaves.statuses = std::move(statuses);
    leaves.log.clear();
    Ticker(program, {leaves}, workspace).tick(cells.data());
    return leaves.log;
  }

  Program program;
  ScriptedLeaves leaves;
  Workspace workspace = program.new_workspace();
  std::vector<Cell> cells = std::vector<Cell>(program.cell_count());
};

Cell apply_named(std::string_view name, Cell left, Cell right) {
  return operations()[find_operation(name).value_or(0)].apply(left, right);
}

/// `update([x := x + any(between(0, 9))])` with x from 0 to `limit`.
Program random_walk(Cell limit) {
  using Kind = Expr::Kind;
  const Expr x{Kind::Load, 0, {Expr{}}};
  const Expr draw{Kind::ChooseBetween, 0, {Expr{}, Expr{Kind::Constant, 9}}};
  const Expr sum{Kind::Apply, find_operation("+").value_or(0), {x, draw}};
  Blueprint blueprint;
  blueprint.variables.push_back({Variable::Storage::Persistent, Sort::Integer, 1, {0, limit}});
  blueprint.nodes.push_back({NodeKind::Update});
  blueprint.native_leaves[0] = {{{Statement::Kind::Assign, 0, Sort::Integer, {Expr{}, sum}}}, {}};
  return Program(std::move(blueprint));
}

/// Each agent's x, and last the index of the agent whose error was reported.
std::vector<Cell> walk(const Program& program, unsigned threads) {
  Population population(program, 20'000, {}, nullptr);
  for (std::size_t agent = 0; agent < population.size(); ++agent) {
    population.cells(agent)[program.code().generator] = static_cast<Cell>(agent);
  }
  const auto error = population.tick(10, threads, 0, [] {});
  std::vector<Cell> result;
  for (std::size_t agent = 0; agent < population.size(); ++agent) {
    result.push_back(*population.cells(agent));
  }
  result.push_back(error ? static_cast<Cell>(error->agent) : -1);
  return result;
}

constexpr Status success = Status::Success;
constexpr Status failure = Status::Failure;
constexpr Status running = Status::Running;

}  // namespace

TEST_CASE("a selector halts the child that it drops, after the new one has answered") {
  Rig rig({NodeKind::Selector}, 2);
  CHECK(rig.tick({{1, failure}, {2, running}}) == "t1 t2 ");
  CHECK(rig.tick({{1, running}}) == "t1 h2 ");
}

TEST_CASE("a finished tree is back at rest") {
  Rig rig({NodeKind::Sequence, none, Memory::True}, 3);
  CHECK(rig.tick({{1, success}, {2, running}}) == "t1 t2 ");
  CHECK(rig.tick({{2, success}, {3, success}}) == "t2 t3 ");
  CHECK(rig.cells == std::vector<Cell>(rig.cells.size(), 0));
}

TEST_CASE("an exception halts an action that started in the same tick") {
  NodeSpec parallel{NodeKind::Parallel};
  parallel.success_quorum = parallel.failure_quorum = 2;
  Rig rig(parallel, 2);
  CHECK_THROWS_AS(rig.tick({{1, running}}), std::out_of_range);
  CHECK(rig.leaves.log == "t1 t2 h1 ");
}

TEST_CASE("a native tree that never runs has no cells but its variables and its generator") {
  CHECK(random_walk(9).cell_count() == 2);
}

TEST_CASE("integer arithmetic follows Prolog at the edges") {
  CHECK(apply_named("mod", -7, 2) == 1);
  CHECK(apply_named("rem", -7, 2) == -1);
  CHECK(apply_named("div", -7, 2) == -4);
  CHECK(apply_named("mod", lowest_cell, -1) == 0);
  CHECK(apply_named("<<", -1, 63) == lowest_cell);
  CHECK(apply_named(">>", -5, highest_cell) == -1);
  CHECK(apply_named("**", -2, 63) == lowest_cell);
  CHECK_THROWS_AS(apply_named("**", 2, 63), Fault);
  CHECK_THROWS_AS(apply_named("//", lowest_cell, -1), Fault);
  CHECK_THROWS_AS(apply_named("gcd", lowest_cell, 0), Fault);
}

TEST_CASE("threads do not change what a population does, even when agents fail") {
  const Program program = random_walk(70);
  const std::vector<Cell> alone = walk(program, 1);
  CHECK(alone.back() >= 0);
  CHECK(walk(program, 4) == alone);
}

TEST_CASE("an interruption stops every thread of a population") {
  const Program program = random_walk(highest_cell);
  Population population(program, 20'000, {}, nullptr);
  int polls = 0;
  const auto poll = [&] {
    if (++polls == 3) {
      throw std::runtime_error("interrupted");
    }
  };
  CHECK_THROWS_WITH(population.tick(1ULL << 40U, 3, 0, poll), "interrupted");
}

TEST_CASE("a turn lock keeps threads apart") {
  TurnLock lock;
  int count = 0;
  const auto work = [&] {
    for (int i = 0; i < 2000; ++i) {
      lock.lock([] {});
      ++count;
      lock.unlock();
    }
  };
  auto other = std::async(std::launch::async, work);
  work();
  other.get();
  CHECK(count == 4000);
}

TEST_CASE("of two threads that wait for each other's lock, exactly one is refused") {
  TurnLock left;
  TurnLock right;
  std::atomic<int> holding{0};
  const auto cross = [&](TurnLock& own, TurnLock& other) {
    own.lock([] {});
    for (++holding; holding < 2;) {
      std::this_thread::yield();
    }
    int refused = 0;
    try {
      other.lock([] {});
      other.unlock();
    } catch (const TurnLock::Deadlock&) {
      refused = 1;
    }
    own.unlock();
    return refused;
  };
  auto other = std::async(std::launch::async, [&] { return cross(right, left); });
  const int refused = cross(left, right);
  CHECK(refused + other.get() == 1);
}

TEST_CASE("a thread that is being waited for can borrow the waiter's lock") {
  TurnLock lock;
  int count = 0;
  lock.lock([] {});
  std::atomic<TurnLock::Thread> borrower{nullptr};
  auto other = std::async(std::launch::async, [&] {
    borrower = TurnLock::this_thread();
    for (int i = 0; i < 200; ++i) {
      lock.lock([] {});
      count += lock.is_borrowed() ? 1 : 0;
      lock.unlock();
    }
  });
  int own = 0;
  for (bool ended = false; !ended; ++own) {
    ++count;  // between loans the lock is ours alone
    const TurnLock::Loan loan(borrower);
    ended = other.wait_for(std::chrono::microseconds(50)) == std::future_status::ready;
  }
  CHECK(!lock.is_borrowed());
  lock.unlock();
  CHECK(count == own + 200);
}
