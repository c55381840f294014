#pragma once

#include <map>

#include "engine/ticker.hpp"
#include "neural/network_function.hpp"

namespace bt::neural {

/// Lets networks work in batches. It ticks copies of some agents to learn which inputs their next
/// tick will ask for, and has the networks prepare those together.
///
/// The copies guess what hooks, and networks that have not yet answered, will say. A wrong guess
/// costs time only, since the real tick evaluates whatever was not prepared.
class InputPrefetcher final : public Prefetcher, Leaves, Bindings, Clock {
 public:
  explicit InputPrefetcher(const Program& program);

  void prefetch(const Cell* cells, std::size_t count, Time now) override;

 private:
  struct Batch {
    std::vector<double> inputs;
    std::size_t rows = 0;
  };

  bool run_once(const Cell* cells, std::size_t count);
  static void prepare(const NetworkFunction& function, Batch& batch);

  double call_function(const Code::Call& callee, const double* inputs) override;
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
  std::map<const NetworkFunction*, Batch> batches_;
  Time now_ = 0;
  unsigned polls_ = 0;
  bool guess_ = true;
  bool asked_ = false;
};

}  // namespace bt::neural
