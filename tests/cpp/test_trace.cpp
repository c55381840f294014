#include <doctest/doctest.h>

#include <atomic>
#include <future>
#include <string>
#include <thread>

#include "trace/fact_changes.hpp"
#include "trace/pause_control.hpp"
#include "trace/trace_buffer.hpp"

using namespace bt;
using namespace bt::trace;
using namespace std::chrono_literals;

namespace {

using Buffer = TraceBuffer<std::string>;
using Changes = std::vector<Change<std::string>>;

/// Tick `number` of a counter in slot 0.
Buffer::Log counting(std::int64_t number) {
  TickLog<std::string> log;
  log.steps = {
      {trace::Step::Kind::Enter, 0}, {trace::Step::Kind::Change}, {trace::Step::Kind::Success, 0}};
  log.changes = {{0, std::to_string(number - 1), std::to_string(number)}};
  return std::make_shared<const TickLog<std::string>>(log);
}

void count_to(std::int64_t last, Buffer& buffer) {
  buffer.start({{0, "0"}});
  for (std::int64_t number = 1; number <= last; ++number) {
    buffer.append(counting(number));
  }
}

/// Follows the counter through an excerpt, from the value that the reader knew before.
bool follows(const Buffer::Excerpt& excerpt, std::string& value) {
  if (excerpt.start) {
    value = excerpt.start->at(0);
  }
  for (const Buffer::Log& log : excerpt.logs) {
    if (log->changes[0].before != value) {
      return false;
    }
    value = log->changes[0].after;
  }
  return value == std::to_string(excerpt.count);
}

std::string text_of(const Changes& changes) {
  std::string text;
  for (const auto& change : changes) {
    text += change.after.empty() ? "-" + change.before : "+" + change.after;
  }
  return text;
}

}  // namespace

TEST_CASE("a trace buffer gives start values only to a reader that lacks the tick before") {
  Buffer buffer({3});
  count_to(10, buffer);
  CHECK(buffer.read(0).logs.size() == 3);
  CHECK(buffer.read(0).start->at(0) == "7");
  CHECK(buffer.read(6).start->at(0) == "7");
  CHECK(!buffer.read(7).start);
  CHECK(buffer.read(9).logs.size() == 1);
  CHECK(buffer.read(99).logs.empty());
}

TEST_CASE("a trace buffer drops old ticks once it has too many steps") {
  Buffer buffer({100, false, 7});
  count_to(10, buffer);
  CHECK(buffer.read(0).logs.size() == 2);
}

TEST_CASE("the halts after a tick last until the next tick") {
  Buffer buffer({3});
  count_to(1, buffer);
  buffer.set_afterwards(counting(2));
  CHECK(static_cast<bool>(buffer.read(1).afterwards));
  buffer.append(counting(2));
  CHECK(!buffer.read(1).afterwards);
}

TEST_CASE("while an agent ticks, a reader sees true values and the sender every tick") {
  constexpr std::int64_t last = 20'000;
  Buffer buffer({4, true});
  buffer.start({{0, "0"}});
  auto agent = std::async(std::launch::async, [&] { count_to(last, buffer); });
  auto reader = std::async(std::launch::async, [&] {
    std::string value = "0";
    for (std::int64_t seen = 0; seen < last; std::this_thread::yield()) {
      const Buffer::Excerpt excerpt = buffer.read(seen);
      if (!follows(excerpt, value)) {
        return false;
      }
      seen = excerpt.count;
    }
    return true;
  });
  std::string value = "0";
  for (std::size_t sent = 0; sent < last; std::this_thread::yield()) {
    const Buffer::Excerpt excerpt = buffer.take_unsent();
    sent += excerpt.logs.size();
    REQUIRE(follows(excerpt, value));
    REQUIRE(static_cast<std::int64_t>(sent) == excerpt.count);
  }
  CHECK(reader.get());
}

TEST_CASE("a pause lets one tick through for each step, and all after a resume") {
  PauseControl pause;
  pause.pause(1h);
  std::atomic<int> ticks{0};
  std::atomic<int> polls{0};
  auto agent = std::async(std::launch::async, [&] {
    while (ticks < 100) {
      pause.pass([&] { ++polls; });
      ++ticks;
    }
  });
  for (int steps = 1; steps <= 3; ++steps) {
    pause.step();
    while (ticks < steps) {
      std::this_thread::yield();
    }
    for (const int seen = polls; polls == seen;) {  // it is waiting again
      std::this_thread::sleep_for(1ms);
    }
    CHECK(ticks == steps);
  }
  pause.resume();
  agent.get();
  CHECK(ticks == 100);
}

TEST_CASE("a pause ends by itself, and renewing does not bring it back") {
  PauseControl pause;
  pause.pause(1ms);
  pause.pass([] {});
  pause.renew(1h);
  CHECK(!pause.is_paused());
}

TEST_CASE("an interruption gets a waiting agent out, and leaves the pause") {
  PauseControl pause;
  pause.pause(1h);
  CHECK_THROWS_AS(pause.pass([] { throw std::exception(); }), std::exception);
  CHECK(pause.is_paused());
}

TEST_CASE("another thread's facts wait for the next tick, unless this one removes them") {
  FactChanges<std::string> facts;
  const auto taken = [&] {
    Changes changes;
    facts.take(changes);
    return text_of(changes);
  };
  facts.begin();
  std::thread([&] { facts.add(1, "theirs", ""); }).join();
  facts.add(2, "ours", "");
  CHECK(taken() == "+ours");
  facts.begin();
  CHECK(taken() == "+theirs");
  std::thread([&] { facts.add(3, "message", ""); }).join();
  facts.remove(3);
  CHECK(taken() == "+message-message");
}

TEST_CASE("facts that two threads change at once add up to those that are left") {
  FactChanges<std::string> facts;
  constexpr std::uintptr_t count = 5'000;
  auto producer = std::async(std::launch::async, [&] {
    for (std::uintptr_t id = 1; id <= count; ++id) {
      facts.add(id, "fact", "");
    }
  });
  Changes changes;
  const auto remove_all = [&] {
    for (std::uintptr_t id = 1; id <= count; ++id) {
      if (id % 100 == 1) {
        facts.begin();
      }
      facts.remove(id);
      facts.take(changes);
    }
  };
  remove_all();
  producer.get();
  remove_all();
  Values<std::string> left;
  apply_changes(changes, left);
  CHECK(changes.size() == 2 * count);
  CHECK(left.empty());
}
