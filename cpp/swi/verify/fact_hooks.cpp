#include "swi/verify/fact_hooks.hpp"

#include <utility>

namespace bt::swi {
namespace {

using Kept = Keepsakes::Kind;

thread_local const std::function<void()>* prepared_tick = nullptr;

Keepsakes::Key slot_key(CellIndex slot) { return {Kept::Variable, slot}; }

/// What ends a search from inside a hook is also put in `error`, since the hook might catch it.
class SearchWorld final : public verify::Deciding<HookWorld> {
 public:
  SearchWorld(const Blackboard& blackboard, Moment& moment, verify::Budget& budget,
              verify::Choices& choices, std::exception_ptr& error)
      : Deciding(blackboard, moment), budget_(budget), choices_(choices), error_(error) {}

  std::uint64_t decide(std::uint64_t count) override {
    return noting_error([&] {
      budget_.spend();
      return choices_.choose(count);
    });
  }

  Time now() override {
    if (current_call().hook != Call::Hook::None) {
      refuse_at(current_call().node, "clock");
    }
    return 0;
  }

  void poll() override { decide(1); }
  void before_using_agent() override { refuse_at(current_call().node, "other_agent"); }

  bool condition(NodeId leaf) override { return undrawn(leaf, HookWorld::condition(leaf)); }

  Status action(NodeId leaf, bool first_tick) override {
    return undrawn(leaf, HookWorld::action(leaf, first_tick));
  }

 private:
  void refuse_at(NodeId node, const char* what) {
    noting_error([&] { refuse(blackboard().tree(), node, what); });
  }

  /// The whole tick is checked as well, but here the error can name the leaf.
  template <class Answer>
  Answer undrawn(NodeId leaf, Answer answer) {
    const Frame frame;
    if (call("bt_verify_draws", "has_drawn", {})) {
      refuse_at(leaf, "randomness");
    }
    return answer;
  }

  template <class Body>
  auto noting_error(Body body) -> decltype(body()) {
    try {
      return body();
    } catch (const std::exception&) {
      error_ = error_ ? error_ : std::current_exception();
      throw;
    }
  }

  verify::Budget& budget_;
  verify::Choices& choices_;
  std::exception_ptr& error_;
};

PlTerm kept_term(const Keepsakes& kept) {
  ListBuilder list;
  for (const auto& entry : kept.terms) {
    const Keepsakes::Key& key = entry.first;
    list.add([&] {
      return compound("kept",
                      {integer_term(static_cast<std::int64_t>(key.kind)), integer_term(key.owner),
                       integer_term(key.child), entry.second.term()});
    });
  }
  for (const auto& entry : kept.entries) {
    list.add([&] { return entry.second.term(); });
  }
  return list.close();
}

}  // namespace

FactHooks::FactHooks(verify::Budget& budget, const Tree& tree, PlTerm name, PrologTerms& terms,
                     PlTerm facts)
    : budget_(budget),
      tree_(tree),
      name_(name),
      terms_(terms),
      facts_(facts),
      workspace_(tree.program().new_workspace()) {}

Cell FactHooks::first_state() {
  const Frame frame;
  return state_number(facts_[2], {});
}

Cell FactHooks::state_number(PlTerm clauses, const Keepsakes& kept) {
  const Cell state = terms_.number(compound("state", {clauses, kept_term(kept)}));
  kept_by_state_.try_emplace(state, kept);
  return state;
}

void FactHooks::tick(const verify::FrameLayout& layout, Cell* frame, verify::Choices& choices,
                     verify::Watcher& watcher) {
  const Frame terms_frame;
  Cell& state = frame[layout.host_cell()];
  Keepsakes kept = kept_by_state_.at(state);
  for (CellIndex slot = 0; slot < layout.term_count(); ++slot) {
    kept.terms[slot_key(slot)] = terms_.term(frame[layout.term_cell(slot)]);
  }

  std::exception_ptr error;
  const std::function<void()> body = [&] { run_tick(frame, kept, choices, watcher, error); };
  prepared_tick = &body;
  const PlTerm_var clauses;
  const PlTerm_var truths;
  check(call("bt_verify_facts", "isolated_tick",
             {facts_[1], terms_.term(state).term()[1], clauses, truths}));
  if (error) {
    std::rethrow_exception(error);
  }

  for (CellIndex slot = 0; slot < layout.term_count(); ++slot) {
    frame[layout.term_cell(slot)] = terms_.number(kept.take(slot_key(slot)).term());
  }
  state = state_number(clauses, kept);
  for_each_item(truths, [&](PlTerm input) { watcher.inputs().at(input.as_size_t()) = 1; });
  terms_frame.rewind();
}

void FactHooks::run_prepared_tick() {
  if (const auto* tick = std::exchange(prepared_tick, nullptr)) {
    (*tick)();
  }
}

void FactHooks::run_tick(Cell* frame, Keepsakes& kept, verify::Choices& choices, Observer& observer,
                         std::exception_ptr& error) {
  const Record clock;
  Moment moment(clock);
  SearchWorld world({tree_, frame, kept, workspace_}, moment, budget_, choices, error);
  world.bind_name(name_);
  try {
    try {
      Ticker(tree_.program(), world, workspace_, &observer).tick(frame);
    } catch (const Raised& raised) {
      rethrow_from_hook(raised);
    }
  } catch (const std::exception&) {
    error = error ? error : std::current_exception();
  }
  try {
    if (error) {
      std::rethrow_exception(error);
    }
  } catch (const Raised&) {
    throw;
  } catch (const std::exception&) {
    return;  // It cannot pass through Prolog, so tick() throws it afterwards.
  }
}

}  // namespace bt::swi
