#include "swi/verify/fact_hooks.hpp"
#include "swi/verify/callbacks.hpp"

#include <utility>

namespace bt::swi {
namespace {

using Stored = StoredTerms::Kind;

thread_local const std::function<void()>* prepared_tick = nullptr;

StoredTerms::Key slot_key(CellIndex slot) { return {Stored::Variable, slot}; }

/// What ends a search from inside a hook is also put in `error`, since the hook might catch it.
class FactSupervisor final : public verify::Decider, public HookSupervisor {
 public:
  FactSupervisor(logic::Budget& budget, verify::Choices& choices, std::exception_ptr& error)
      : budget_(budget), choices_(choices), error_(error) {}

  std::uint64_t decide(std::uint64_t count) override {
    return noting_error([&] {
      budget_.spend();
      return choices_.choose(count);
    });
  }

  Time now() override {
    if (const HookCaller& caller = *HookCaller::innermost();
        caller.current_call().hook != HookCaller::Call::Hook::None) {
      refuse_in(caller, "clock");
    }
    return 0;
  }

  void poll() override { decide(1); }
  void before_using_agent(HookCaller& caller) override { refuse_in(caller, "other_agent"); }

  /// The whole tick is checked as well, but here the error can name the leaf.
  void after_hook(HookCaller& caller) override {
    if (callback::has_drawn({})) {
      refuse_in(caller, "randomness");
    }
  }

 private:
  void refuse_in(const HookCaller& caller, const char* what) {
    noting_error([&] { refuse(caller.tree(), caller.current_call().node, what); });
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

  logic::Budget& budget_;
  verify::Choices& choices_;
  std::exception_ptr& error_;
};

PlTerm kept_term(const StoredTerms& stored) {
  ListBuilder list;
  for (const auto& entry : stored.terms) {
    const StoredTerms::Key& key = entry.first;
    list.add([&] {
      return compound("kept",
                      {integer_term(static_cast<std::int64_t>(key.kind)), integer_term(key.owner),
                       integer_term(key.child), entry.second.term()});
    });
  }
  for (const auto& entry : stored.entries) {
    list.add([&] { return entry.second.term(); });
  }
  return list.close();
}

}  // namespace

FactHooks::FactHooks(logic::Budget& budget, const Tree& tree, PlTerm name, PrologTerms& terms,
                     PlTerm facts)
    : budget_(budget),
      tree_(tree),
      name_(name),
      terms_(terms),
      facts_(facts),
      workspace_(tree.program().new_workspace()) {}

Cell FactHooks::first_state() {
  const PlFrame frame;
  return state_number(facts_[2], {});
}

Cell FactHooks::state_number(PlTerm clauses, const StoredTerms& stored) {
  const Cell state = terms_.number(compound("state", {clauses, kept_term(stored)}));
  kept_by_state_.try_emplace(state, stored);
  return state;
}

void FactHooks::tick(const verify::FrameLayout& layout, Cell* frame, verify::Choices& choices,
                     logic::ProbeObserver& probes) {
  PlFrame terms_frame;
  Cell& state = frame[layout.host_cell()];
  StoredTerms stored = kept_by_state_.at(state);
  for (CellIndex slot = 0; slot < layout.term_count(); ++slot) {
    stored.terms[slot_key(slot)] = terms_.term(frame[layout.term_cell(slot)]);
  }

  std::exception_ptr error;
  const std::function<void()> body = [&] { run_tick(frame, stored, choices, probes, error); };
  prepared_tick = &body;
  const PlTerm_var clauses;
  const PlTerm_var truths;
  check(callback::isolated_tick({facts_[1], terms_.term(state).term()[1], clauses, truths}));
  if (error) {
    std::rethrow_exception(error);
  }

  for (CellIndex slot = 0; slot < layout.term_count(); ++slot) {
    frame[layout.term_cell(slot)] = terms_.number(stored.take(slot_key(slot)).term());
  }
  state = state_number(clauses, stored);
  for_each_item(truths, [&](PlTerm input) { probes.inputs().at(input.as_size_t()) = 1; });
  terms_frame.rewind();
}

void FactHooks::run_prepared_tick() {
  if (const auto* tick = std::exchange(prepared_tick, nullptr)) {
    (*tick)();
  }
}

void FactHooks::run_tick(Cell* frame, StoredTerms& stored, verify::Choices& choices,
                         Observer& observer, std::exception_ptr& error) {
  FactSupervisor supervisor(budget_, choices, error);
  HookCaller caller({tree_, frame, stored, workspace_}, supervisor, supervisor, &supervisor);
  caller.bindings().bind_name(name_);
  try {
    try {
      Ticker(tree_.program(), caller.host(), workspace_, &observer).tick(frame);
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
