#pragma once

#include "engine/host.hpp"
#include "verify/frame.hpp"

#include <vector>

namespace bt::verify {

/// The host's terms, numbered so that equal terms get one number. Number 0 is the state in which a
/// custom node starts.
class Terms {
 public:
  struct Reply {
    Id state;
    Command command;
  };

  virtual ~Terms() = default;

  /// Of a value of this sort. A value of sort Term is one that is written in the tree.
  virtual Id number(Sort sort, Cell value) = 0;

  /// One step of a custom node.
  virtual Reply step(NodeId custom, Id state, Event event) = 0;
};

/// Answers a question to the host from memory if it has been asked before.
class RememberedTerms final : public Terms {
 public:
  RememberedTerms(Budget& budget, Terms& host)
      : host_(host), questions_(budget, 2 * word_bits), replies_(&budget) {}

  Id number(Sort sort, Cell value) override {
    return recall({pair_word(none, static_cast<Id>(sort)), static_cast<Word>(value)},
                  [&] {
                    return Reply{host_.number(sort, value), {}};
                  })
        .state;
  }

  Reply step(NodeId custom, Id state, Event event) override {
    const Id what = static_cast<Id>(event.kind) << 2U | static_cast<Id>(event.status);
    return recall({pair_word(custom, state), pair_word(event.child, what)},
                  [&] { return host_.step(custom, state, event); });
  }

 private:
  template <class Ask>
  Reply recall(std::array<Word, 2> question, Ask ask) {
    const Id id = questions_.intern(question.data()).id;
    if (id >= replies_.size()) {
      replies_.resize(id + 1, {no_id, {}});
    }
    if (replies_[id].state == no_id) {
      replies_[id] = ask();
    }
    return replies_[id];
  }

  Terms& host_;
  Table questions_;
  Vector<Reply> replies_;
};

/// The host raises this for an error that a real agent would have raised in the same tick.
struct TickError : std::exception {};

/// Keeps terms, and the states of custom nodes, as numbers in a frame.
class FrameTerms final : public Bindings, public Leaves {
 public:
  FrameTerms(const FrameLayout& layout, Cell* frame, Terms& terms)
      : layout_(layout), frame_(frame), terms_(terms) {}

  bool same_term(TermRef left, TermRef right) override { return number(left) == number(right); }

  void store_term(TermRef slot, Sort sort, Cell value) override {
    frame_[layout_.term_cell(slot)] =
        sort == Sort::Term ? number(value) : terms_.number(sort, value);
  }

  Command step(NodeId custom, Event event) override {
    Cell& state = frame_[layout_.custom_cell(custom)];
    const Terms::Reply reply = terms_.step(custom, static_cast<Id>(state), event);
    state = reply.state;
    return reply.command;
  }

  /// A limit or an interruption must get through, even behind an error of the tree.
  std::exception_ptr keep_exception(const std::exception_ptr& earlier) override {
    try {
      throw;
    } catch (const TickError&) {
      return earlier ? earlier : std::current_exception();
    } catch (...) {
      return std::current_exception();
    }
  }

 private:
  Cell number(TermRef term) {
    return term < 0 ? terms_.number(Sort::Term, term) : frame_[layout_.term_cell(term)];
  }

  const FrameLayout& layout_;
  Cell* frame_;
  Terms& terms_;
};

}  // namespace bt::verify
