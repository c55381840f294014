#pragma once

#include <optional>

#include "swi/prolog/c_interface.hpp"

namespace bt::swi {

/// Holds back the error of the agent with the lowest index, so that the others get their turn.
class FirstError {
 public:
  /// False if `body` raised an error.
  template <class Body>
  bool attempt(std::size_t agent, Body&& body) {
    try {
      guarded(body);
      return true;
    } catch (const Raised& error) {
      if (stacks_are_full() || error.is_urgent()) {
        throw;
      }
      if (!error_ || agent < agent_) {
        error_ = error;
        agent_ = agent;
      }
      return false;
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
