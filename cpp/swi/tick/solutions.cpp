// The solutions of the condition of a with, a for_some or a for_each.
//
// A solution is kept as the list of the values of the condition's variables.

#include <set>
#include <utility>

#include "swi/tick/hook_caller.hpp"

namespace bt::swi {
namespace {

using Stored = StoredTerms::Kind;

/// They are kept outside Prolog's stacks, where nothing else would stop an endless condition.
constexpr std::size_t most_solutions = 1'000'000;

}  // namespace

/// Backtracks through `user_condition/1`. The child is ticked while the query is open, so that a
/// solution is computed only when it is needed.
class HookCaller::Search : public Solutions {
 public:
  Search(HookCaller& caller, NodeId node) : caller_(caller), node_(node) {}
  // From SWI-Prolog 9.2 on, the destructor of PlFrame is not declared noexcept.
  ~Search() noexcept override = default;

  Found next() override { return advance() ? adopt(values()) : Found::None; }

  void stop() override {
    if (query_) {
      caller_.blaming({Call::Hook::Condition, node_}, [&] {
        query_->cut();
        return true;
      });
    }
  }

 protected:
  bool advance() {
    return caller_.blaming({Call::Hook::Condition, node_}, [&] {
      if (!query_) {
        query_.emplace(caller_.hooks_.condition, PlTermv(1, caller_.hook_term(node_)));
      }
      const bool found = query_->next();
      if (!found) {
        caller_.check_spelling(node_);
      }
      return found;
    });
  }

  void start_again() {
    query_.reset();
    frame_.rewind();
  }

  /// Goes on to a solution that is not among `seen`, and adds it there and to the stored ones.
  bool advance_to_new(std::set<std::string>& seen) {
    while (advance()) {
      const PlFrame frame;
      const PlTerm solution = values();
      if (seen.insert(canonical_text(solution)).second) {
        if (seen.size() > most_solutions) {
          caller_.throw_problem(
              node_, compound("limit", {compound("solutions", {integer_term(most_solutions)})}));
        }
        stored().terms[{Stored::Solutions, node_, static_cast<NodeId>(seen.size())}] =
            Record(solution);
        return true;
      }
      handle_signals();
    }
    return false;
  }

  [[nodiscard]] bool is_current(PlTerm solution) const {
    const PlFrame frame;
    const Record current = stored().find({Stored::Solution, node_});
    return !current.empty() && callback::are_variants({current.term(), solution});
  }

  Found adopt(PlTerm solution) {
    if (is_current(solution)) {
      return Found::Same;
    }
    stored().terms[{Stored::Solution, node_}] = Record(solution);
    return Found::Other;
  }

  [[nodiscard]] const std::vector<TreeVariable>& variables() const {
    return caller_.tree_.pattern(node_).variables();
  }
  [[nodiscard]] PlTerm values() const { return caller_.bindings_.variables().values(variables()); }
  [[nodiscard]] StoredTerms& stored() const { return caller_.stored_; }

  HookCaller& caller_;
  NodeId node_;

 private:
  PlFrame frame_;
  std::optional<Query> query_;
};

/// It stores the solutions that it has tried.
class HookCaller::ForSome final : public Search {
 public:
  ForSome(HookCaller& caller, NodeId node, bool resumes)
      : Search(caller, node), resumes_(resumes) {}

  Found next() override {
    if (std::exchange(resumes_, false)) {
      while (advance()) {
        if (const PlFrame frame; is_current(values())) {
          return Found::Same;
        }
        handle_signals();
      }
    }
    if (!tried_) {
      // An untried solution may have appeared before the one that it had.
      start_again();
      tried_.emplace();
      for (const auto& [key, solution] : stored().range(Stored::Solutions, node_)) {
        const PlFrame frame;
        tried_->insert(canonical_text(solution.term()));
      }
    }
    return advance_to_new(*tried_) ? adopt(values()) : Found::None;
  }

 private:
  bool resumes_;
  std::optional<std::set<std::string>> tried_;
};

/// It stores the solutions that it has not finished, and the first of them is the present one.
class HookCaller::ForEach final : public Search {
 public:
  ForEach(HookCaller& caller, NodeId node, bool resumes) : Search(caller, node) {
    for (std::set<std::string> seen; !resumes && advance_to_new(seen);) {
    }
  }

  Found next() override {
    start_again();
    if (std::exchange(has_begun_, true)) {
      stored().terms.erase(stored().range(Stored::Solutions, node_).begin());
    }
    const auto left = stored().range(Stored::Solutions, node_);
    if (left.begin() == left.end()) {
      return Found::None;
    }
    const PlTerm solution = left.begin()->second.term();
    const Found found = adopt(solution);
    caller_.bindings_.restore(variables(), solution);
    return found;
  }

  void stop() override { start_again(); }

 private:
  bool has_begun_ = false;
};

std::unique_ptr<Solutions> HookCaller::solutions(NodeId node, bool resumes) {
  switch (tree_.program().node(node).kind) {
    case NodeKind::ForSome: return std::make_unique<ForSome>(*this, node, resumes);
    case NodeKind::ForEach: return std::make_unique<ForEach>(*this, node, resumes);
    default: return std::make_unique<Search>(*this, node);
  }
}

}  // namespace bt::swi
