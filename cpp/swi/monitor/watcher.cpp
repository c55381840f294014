#include "swi/monitor/watcher.hpp"

#include <algorithm>
#include <utility>

#include "swi/agent/turn.hpp"
#include "swi/monitor/callbacks.hpp"

namespace bt::swi {

using logic::MonitorVerdict;

namespace {

/// A violation has the form that it has in a counterexample.
Record verdict_event(const Watcher::Run& run) {
  const PlFrame frame;
  const PlTerm given = run.watch->specification();
  const bool is_named = given.is_compound() && name_of(given) == "named" && given.arity() == 2;
  const PlTerm name = is_named ? given[1] : given;
  return Record(run.verdict == MonitorVerdict::Violated
                    ? compound("violated", {name, is_named ? given[2] : given})
                    : compound("verdict", {name, atom_term("holds")}));
}

}  // namespace

std::vector<std::shared_ptr<Watch>> read_watches(PlTerm list) {
  std::vector<std::shared_ptr<Watch>> watches;
  for_each_item(list, [&](PlTerm watch) { watches.push_back(watch_blob.get(watch)); });
  return watches;
}

Watcher::Watcher(std::shared_ptr<Watching> watching, std::shared_ptr<const Tree> tree)
    : watching_(std::move(watching)), new_tree_(std::move(tree)) {}

bool Watcher::follow_to(const std::shared_ptr<const Tree>& tree) {
  new_tree_ = tree;
  for (Run& run : runs_) {
    run.reading.reset();
  }
  return true;
}

std::shared_ptr<TickListener> Watcher::for_child() {
  const PlFrame frame;
  if (is_stopped_ || population_blob.find(watching_->request.term()[1]) == nullptr) {
    return nullptr;
  }
  return std::make_shared<Watcher>(watching_, new_tree_ ? new_tree_ : watching_->tree);
}

void Watcher::catch_up() {
  if (!new_tree_) {
    return;
  }
  if (new_tree_ != watching_->tree) {
    const PlFrame frame;
    const PlTerm_var list;
    check(callback::watches_after_upgrade(
        {watching_->request.term(), tree_blob.make(new_tree_), list}));
    watching_->watches = read_watches(list);
    watching_->tree = new_tree_;
  }
  const std::vector<Run> former = std::exchange(runs_, {});
  for (const std::shared_ptr<Watch>& watch : watching_->watches) {
    const auto is_same = [&](const Run& run) { return run.watch->is_same_as(*watch); };
    const auto same = std::find_if(former.begin(), former.end(), is_same);
    runs_.push_back(same == former.end()
                        ? Run{watch, watch->first_states()}
                        : Run{watch, same->states, same->verdict, same->decided_in});
  }
  new_tree_.reset();
}

void Watcher::begin_tick(HookCaller& caller) {
  catch_up();
  ++ticks_;
  for (Run& run : runs_) {
    if (run.verdict == MonitorVerdict::Pending) {
      if (!run.questions && !run.watch->questions().empty()) {
        const PlFrame frame;
        run.questions = std::make_unique<Questions>(run.watch->questions());
      }
      if (run.questions) {
        run.questions->begin_tick(caller);
      }
      run.reading = run.watch->begin_tick(caller.blackboard());
    }
  }
}

Observer* Watcher::observer_for(HookCaller& caller) {
  observers_ = {};
  for (const Run& run : runs_) {
    if (run.reading && run.reading->probes().must_observe()) {
      observers_.add(&run.reading->probes());
    }
    if (run.reading && run.questions) {
      observers_.add(run.questions->observer_for(caller));
    }
  }
  return observers_.get();
}

void Watcher::judge_tick(HookCaller& caller, Status status, std::vector<Record>& verdicts) {
  FirstError error;
  for (Run& run : runs_) {
    if (run.reading) {
      run.reading->probes().leave(Program::root, status);
      error.attempt(0, [&] {
        if (run.questions) {
          for (const std::size_t input : run.questions->truths(caller)) {
            run.reading->probes().inputs().at(input) = 1;
          }
        }
        run.watch->end_tick(std::move(run.reading), caller.blackboard(), run.states);
      });
      run.verdict = Watch::verdict(run.states);
      run.decided_in = ticks_;
      if (run.verdict != MonitorVerdict::Pending) {
        verdicts.push_back(verdict_event(run));
      }
    }
  }
  error.throw_if_any();
}

void Watcher::end_tick(HookCaller& caller, Status /*status*/) {
  FirstError error;
  for (std::size_t i = 0; i < runs_.size() && !is_stopped_; ++i) {
    if (runs_[i].verdict == MonitorVerdict::Violated && runs_[i].decided_in == ticks_) {
      error.attempt(0, [&] {
        const PlFrame frame;
        const std::optional<std::size_t> member = caller.blackboard().member();
        callback::report_violation({watching_->request.term(),
                                    id_term(member ? static_cast<std::uint32_t>(*member) : none),
                                    runs_[i].watch->specification(), integer_term(ticks_)});
      });
    }
  }
  error.throw_if_any();
}

void Watcher::fail_tick(HookCaller& /*caller*/, NodeId /*culprit*/, const Raised& /*error*/) {
  // The engine may still tell the observers of this tick, so their readings stay until the next.
}

void Watcher::on_reset() {
  for (Run& run : runs_) {
    run = {run.watch, run.watch->first_states()};
  }
}

}  // namespace bt::swi
