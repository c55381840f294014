#pragma once

#include "engine/population.hpp"
#include "engine/ticker.hpp"
#include "swi/agent/first_error.hpp"
#include "swi/agent/tick_listener.hpp"

namespace bt::swi {

class FormerTree;
struct GroupHandle;

/// The agents of a population, or a single agent as a group of one. Callers take turns: see
/// turn.hpp.
class Group final : private TermSurroundings {
 public:
  struct Options {
    Record name;    ///< the tree's name as given, if that binds variables of the tree
    Record clock;   ///< see TickClock
    Record values;  ///< a list of `Key=Value` to start from
    Cell seed = 0;
    bool is_population = false;
    std::size_t limit = 0;     ///< on births
    bool is_shuffled = false;  ///< the order of a round
    std::shared_ptr<GroupHandle> world{};
  };

  /// What an agent has beside its cells. A native population does without.
  struct Extras {
    StoredTerms stored;
    TickListeners listeners;
    std::shared_ptr<FormerTree> former;  ///< while clean-ups from before an upgrade go on
    std::int64_t halt_count = 0;         ///< lets run_agent/3 notice a halt from outside
    NodeId culprit = none;               ///< of the latest error
    bool owes_halts = false;  ///< that error may have left no room on a stack to call the hooks
  };

  Group(std::shared_ptr<const Tree> tree, std::size_t size, Options options,
        const Ticker::IsReplaced& is_replaced = {});
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() override = default;

  [[nodiscard]] const std::shared_ptr<const Tree>& tree() const { return tree_; }
  [[nodiscard]] const Options& options() const { return options_; }
  /// The seed with which a single agent would draw as this one does.
  [[nodiscard]] Cell seed(std::size_t agent) const;
  [[nodiscard]] Population& population() { return population_; }
  Extras& extras(std::size_t agent) {
    return has_extras(agent) ? *extras_[agent] : add_extras(agent);
  }
  [[nodiscard]] bool has_extras(std::size_t agent) const {
    return agent < extras_.size() && extras_[agent];
  }
  Blackboard blackboard(std::size_t agent);
  /// For declared variables only. It gives the agent no Extras unless they need them.
  Blackboard variables(std::size_t agent);
  /// For one key. It gives the agent no Extras unless that key needs them.
  Blackboard blackboard(std::size_t agent, PlTerm key);
  /// Whether the shared variables are kept outside the agents.
  [[nodiscard]] bool is_linked() const { return keeper_ != nullptr; }
  /// Where a population without a world keeps its shared variables: in an agent of the same tree,
  /// which is never ticked. Otherwise null.
  [[nodiscard]] Group* own_keeper() const { return options_.world ? nullptr : keeper_.get(); }
  /// For the shared variables only, which exist even if there is no member.
  Blackboard shared_variables() { return {*tree_, nullptr, no_terms_, workspace_}; }
  [[nodiscard]] Surroundings* surroundings() const { return workspace_.surroundings; }
  /// Links the agents to the world anew if that was upgraded. Call it with the world's turn.
  void follow_world();
  /// Raises an error if the world was freed, or has been upgraded to variables that do not match.
  void require_world() const;
  [[nodiscard]] bool owns(const Blackboard& blackboard) const {
    return &blackboard.workspace() == &workspace_;
  }

  /// `name` is the name by which the caller knows the tree, if it used one.
  Status tick(std::size_t agent, TickClock& clock, const PlTerm* name = nullptr);
  /// With a caller made on this agent's blackboard, and a host that passes on to it what it likes.
  Status tick(std::size_t agent, HookCaller& caller, Host host, const PlTerm* name);
  /// The clean-ups that this starts are ticked once, and may go on.
  void halt(std::size_t agent);
  /// Halts those too.
  void halt_with_clean_ups(std::size_t agent, Joining joining = Joining::Always);
  /// Ends the tick that called us, which the end of the process will keep from going on.
  void halt_in_mid_tick(std::size_t agent);
  void make_owed_halts(std::size_t agent);
  void halt_nodes(std::size_t agent, const std::vector<NodeId>& nodes);
  void tick_clean_ups(std::size_t agent);
  [[nodiscard]] bool is_stopping(std::size_t agent);
  void reset(std::size_t agent);
  void set_seed(Cell seed);

  /// Resets the shared transient variables, unless they are a world's.
  void begin_round();
  /// Halts the members that have died. No tick of this group may be under way.
  void halt_the_dead(FirstError& error);
  /// Does that, and then lets the newborn join.
  void end_round(FirstError& error);

  /// An agent's error does not keep the others from their turn. Only an interruption is thrown.
  FirstError halt_before_freeing();
  void drop_listeners(std::size_t agent);

  /// Whether the engine can tick all the agents by itself.
  [[nodiscard]] bool is_native() const;
  /// Call while handling an exception of the engine: notes its place, and throws it as a Raised.
  [[noreturn]] void rethrow_for(std::size_t agent, NodeId culprit);

 private:
  void begin_birth(std::size_t parent, std::size_t child) override;
  void end_birth() noexcept override { childs_terms = nullptr; }
  void forget(std::size_t member) noexcept override;

  void link();
  [[noreturn]] void throw_mismatch(VariableId id) const;
  Extras& add_extras(std::size_t agent);
  void between_ticks(std::size_t agent, const std::function<void(Ticker&, Cell*)>& body);
  Status run_ticker(std::size_t agent, HookCaller& caller, const Host& host, Observer* observer);
  Status tick_with_listeners(std::size_t agent, HookCaller& caller, const Host& host);
  void tick_former_tree(std::size_t agent);
  [[noreturn]] void halt_and_rethrow(std::size_t agent);
  [[noreturn]] void halt_former_tree_and_rethrow(std::size_t agent);
  void initialise(std::size_t first, std::size_t last, const Ticker::IsReplaced& is_replaced = {});
  [[nodiscard]] std::optional<std::size_t> member(std::size_t agent) const {
    return options_.is_population ? std::optional(agent) : std::nullopt;
  }

  std::shared_ptr<const Tree> tree_;
  const Program& program_;
  Options options_;
  Population population_;
  Workspace workspace_;
  std::vector<std::unique_ptr<Extras>> extras_;  ///< empty until some agent needs them
  StoredTerms no_terms_;
  std::shared_ptr<Group> keeper_;       ///< of the shared variables
  std::optional<VariableId> mismatch_;  ///< with the world's present variables
};

}  // namespace bt::swi
