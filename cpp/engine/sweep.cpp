#include "engine/sweep.hpp"

#include "engine/steps.hpp"
#include "platform.hpp"

#include <cstring>
#include <functional>

namespace bt {
namespace {

/// A few columns of this length fit in the nearest cache.
constexpr std::size_t column_length = 128;
constexpr std::size_t longest_body = 32;

using Word = std::uint64_t;

bool is_arithmetic(Step step) {
  return step == Step::Add || step == Step::Subtract || step == Step::Multiply ||
         step == Step::Min || step == Step::Max || step == Step::IsEqual || step == Step::IsLess;
}

/// The latest instruction from `body` to before `reader` that sets the operand, or null.
const Instruction* writer_of(Operand operand, const Instruction* body, const Instruction* reader) {
  while (reader-- != body) {
    if (reader->c == operand &&
        (reader->step == Step::LoadElement || is_arithmetic(reader->step))) {
      return reader;
    }
  }
  return nullptr;
}

template <class Function>
void for_each_row(const Cell* a, const Cell* b, Cell* c, Function&& function) {
  for (std::size_t i = 0; i < column_length; ++i) {
    c[i] = function(a[i], b[i]);
  }
}

/// Returns false on an overflow.
bool compute(Step step, const Cell* a, const Cell* b, Cell* c) {
  Cell signs = 0;  // negative after an overflow; a test for each row would rule out SIMD
  switch (step) {
    case Step::Add:
      for_each_row(a, b, c, [&](Cell x, Cell y) {
        const auto sum = static_cast<Cell>(static_cast<Word>(x) + static_cast<Word>(y));
        signs |= (x ^ sum) & (y ^ sum);
        return sum;
      });
      break;
    case Step::Subtract:
      for_each_row(a, b, c, [&](Cell x, Cell y) {
        const auto rest = static_cast<Cell>(static_cast<Word>(x) - static_cast<Word>(y));
        signs |= (x ^ y) & (x ^ rest);
        return rest;
      });
      break;
    case Step::Multiply:
      for_each_row(a, b, c, [&](Cell x, Cell y) {
        Cell product = 0;
        signs |= platform::multiply_overflows(x, y, product) ? -1 : 0;
        return product;
      });
      break;
    case Step::Min: for_each_row(a, b, c, [](Cell x, Cell y) { return std::min(x, y); }); break;
    case Step::Max: for_each_row(a, b, c, [](Cell x, Cell y) { return std::max(x, y); }); break;
    case Step::IsEqual: for_each_row(a, b, c, [](Cell x, Cell y) { return Cell{x == y}; }); break;
    default: for_each_row(a, b, c, [](Cell x, Cell y) { return Cell{x < y}; }); break;
  }
  return signs >= 0;
}

/// One sweep. Each instruction has three columns: for `a` and `b` if they are the same in every
/// round, and for its result.
class Sweeper {
 public:
  Sweeper(const Code& code, const Instruction* body, const Instruction& repeat, Cell* const* banks)
      : code_(code), body_(body), repeat_(repeat), banks_(banks) {}

  /// Returns false if the loop would store into a cell that it takes to be the same throughout.
  bool prepare(Cell first, Cell last) {
    const auto length = static_cast<std::size_t>(&repeat_ - body_);
    memory_.resize((3 * length + 1) * column_length);
    columns_.resize(3 * length + 1);
    inputs_.resize(2 * length);
    const Instruction* const store = std::find_if(
        body_, &repeat_, [](const Instruction& each) { return each.step == Step::StoreElement; });
    for (std::size_t n = 0; n < columns_.size(); ++n) {
      columns_[n] = &memory_[n * column_length];
    }
    for (std::size_t n = 0; n < inputs_.size(); ++n) {
      const Instruction& reader = body_[n / 2];
      const Operand operand = n % 2 == 0 ? reader.a : reader.b;
      const bool is_read = is_arithmetic(reader.step) ||
                           (n % 2 == 0 && (&reader == store || reader.step == Step::CheckDomain));
      if (const Instruction* const writer = writer_of(operand, body_, &reader)) {
        inputs_[n] = 3 * static_cast<std::size_t>(writer - body_) + 2;
      } else if (operand == repeat_.a) {
        inputs_[n] = 3 * length;
        reads_counter_ |= is_read;
      } else if (is_read) {
        const std::less<const Cell*> precedes;
        if (store != &repeat_ && !precedes(address(operand), address(store->c) + first) &&
            !precedes(address(store->c) + last, address(operand))) {
          return false;
        }
        inputs_[n] = 3 * (n / 2) + n % 2;
        std::fill_n(columns_[inputs_[n]], column_length, *address(operand));
      }
    }
    return true;
  }

  /// Does the rounds from `first` on, or returns false and has changed nothing.
  bool run(Cell first) {
    for (std::size_t i = 0; reads_counter_ && i < column_length; ++i) {
      columns_.back()[i] = first + static_cast<Cell>(i);
    }
    for (std::size_t n = 0; body_ + n != &repeat_; ++n) {
      const Instruction& instruction = body_[n];
      const Cell* const a = columns_[inputs_[2 * n]];
      const Cell* const b = columns_[inputs_[2 * n + 1]];
      if (instruction.step == Step::LoadElement) {
        columns_[3 * n + 2] = address(instruction.a) + first;
      } else if (instruction.step == Step::StoreElement) {
        std::memmove(address(instruction.c) + first, a, column_length * sizeof(Cell));
      } else if (instruction.step == Step::CheckDomain) {
        const Domain& domain = code_.domains[instruction.n];
        if (!std::all_of(a, a + column_length, [&](Cell each) { return domain.contains(each); })) {
          return false;
        }
      } else if (instruction.step == Step::Invalidate) {
        continue;  // the round before the sweep has done it
      } else if (&instruction + 1 == &repeat_) {
        return add_up(b, *address(instruction.c));
      } else if (!compute(instruction.step, a, b, columns_[3 * n + 2])) {
        return false;
      }
    }
    return true;
  }

 private:
  [[nodiscard]] Cell* address(Operand operand) const {
    return banks_[static_cast<std::size_t>(operand.bank())] + operand.index();
  }

  static bool add_up(const Cell* terms, Cell& total) {
    Cell sum = total;
    for (std::size_t i = 0; i < column_length; ++i) {
      if (platform::add_overflows(sum, terms[i], sum)) {
        return false;
      }
    }
    total = sum;
    return true;
  }

  const Code& code_;
  const Instruction* body_;
  const Instruction& repeat_;
  Cell* const* banks_;
  std::vector<Cell> memory_;
  std::vector<Cell*> columns_;       ///< the last is the counter's
  std::vector<std::size_t> inputs_;  ///< the columns of each instruction's `a` and `b`
  bool reads_counter_ = false;
};

}  // namespace

bool can_sweep(const Code& code, Address repeat) {
  const Instruction* const end = &code.instructions[repeat];
  const Instruction* const body = &code.instructions[end->n];
  if (body == end || static_cast<std::size_t>(end - body) > longest_body) {
    return false;
  }
  const Instruction* last = end - 1;
  const bool adds_up =
      last->step == Step::Add && last->a == last->c && last->c.bank() == Bank::Register;
  if (last->step == Step::Invalidate && last != body) {
    --last;
  }
  // A register that one round sets for the next would tie the rounds together.
  const auto is_fresh = [&](Operand operand, const Instruction* reader) {
    return writer_of(operand, body, reader) != nullptr || writer_of(operand, body, end) == nullptr;
  };
  const auto has_column = [&](const Instruction* each) {
    if (each->step == Step::CheckDomain) {
      return is_fresh(each->a, each);
    }
    if (each->c.bank() != Bank::Register) {
      return false;
    }
    return each->step == Step::LoadElement
               ? each->b == end->a
               : is_arithmetic(each->step) && is_fresh(each->a, each) && is_fresh(each->b, each);
  };
  for (const Instruction* each = body; each != last; ++each) {
    if (!has_column(each)) {
      return false;
    }
  }
  return adds_up ? is_fresh(last->b, last) && writer_of(last->c, body, last) == nullptr
                 : last->step == Step::StoreElement && last->b == end->a && is_fresh(last->a, last);
}

void sweep(const Code& code, const Instruction* body, const Instruction& repeat, Cell* const* banks,
           std::size_t most) {
  const auto at = [&](Operand operand) -> Cell& {
    return banks[static_cast<std::size_t>(operand.bank())][operand.index()];
  };
  Cell& counter = at(repeat.a);
  const Word rounds =
      std::min<Word>(static_cast<Word>(at(repeat.b)) - static_cast<Word>(counter), most);
  Sweeper sweeper(code, body, repeat, banks);
  if (rounds < column_length ||
      !sweeper.prepare(counter + 1, counter + static_cast<Cell>(rounds))) {
    return;
  }
  for (Word done = column_length; done <= rounds && sweeper.run(counter + 1);
       done += column_length) {
    counter += static_cast<Cell>(column_length);
  }
}

}  // namespace bt
