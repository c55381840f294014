#pragma once

#include <optional>

#include "swi/prolog/c_interface.hpp"

namespace bt::swi {

/// Holds back the error of the agent with the lowest index, so that the others get their turn.
class FirstError {
 public:
  template <class Body>
  void attempt(std::size_t agent, Body&& body) {
    try {
      guarded(body);
    } catch (const Raised& error) {
      if (stacks_are_full() || error.is_urgent()) {
        throw;
      }
      if (!error_ || agent < agent_) {
        error_ = error;
        agent_ = agent;
      }
    }
  }

  [[nodiscard]] const std::optional<Raised>& first() const { return error_; }

  void throw_if_any() const {
    if (error_) {
      throw Raised(*error_);
    }
  }

 private:
  std::optional<Raised> error_;
  std::size_t agent_ = 0;
};

}  // namespace bt::swi
