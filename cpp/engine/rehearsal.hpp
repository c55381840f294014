#pragma once

#include <map>

#include "engine/ticker.hpp"

namespace bt {

/// Lets the functions of a program work in batches. It ticks copies of some agents to learn which
/// inputs their next tick will ask for, and has the functions prepare those together.
///
/// The copies guess what hooks, and functions that have not yet answered, will say. A wrong guess
/// costs time only, since the real tick evaluates whatever was not prepared.
class Rehearsal final : private World {
 public:
  /// How many agents to rehearse at a time.
  static constexpr std::size_t group_size = 256;

  explicit Rehearsal(const Program& program);

  [[nodiscard]] static bool is_useful(const Program& program);

  /// Prepares a tick at `now` of `count` agents, whose states lie side by side from `cells` on.
  void run(const Cell* cells, std::size_t count, Time now);

 private:
  struct Batch {
    std::vector<double> inputs;
    std::size_t rows = 0;
  };

  bool run_once(const Cell* cells, std::size_t count);
  static void prepare(const Function& function, Batch& batch);

  double consult(const Code::Call& callee, const double* inputs) override;
  bool condition(NodeId /*leaf*/) override { return guess_; }
  Status action(NodeId /*leaf*/, bool /*first_tick*/) override { return succeed_if(guess_); }
  void halt_action(NodeId /*leaf*/) override {}
  std::vector<std::uint32_t> rank(NodeId /*selector*/) override { return {0}; }
  Command step(NodeId custom, Event event) override;
  bool same_term(TermRef /*left*/, TermRef /*right*/) override { return guess_; }
  void store_term(TermRef /*slot*/, Sort /*sort*/, Cell /*value*/) override {}
  Time now() override { return now_; }
  void poll() override;

  const Program& program_;
  Workspace workspace_;
  std::vector<Cell> copy_;
  std::map<const Function*, Batch> batches_;
  Time now_ = 0;
  unsigned polls_ = 0;
  bool guess_ = true;
  bool asked_ = false;
};

}  // namespace bt
