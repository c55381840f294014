// A tick instantiates a pattern for every hook that it calls. So this file uses the C interface,
// which can reuse a term reference where SWI-cpp2 would make a new one.

#include "swi/prolog/patterns.hpp"

#include <algorithm>
#include <array>

namespace bt::swi {
namespace {

constexpr unsigned page_bits = 5;
constexpr std::size_t page_size = 1U << page_bits;

/// By arity, so that a tree with few variables has a small page.
const auto page_functors = [] {
  std::array<functor_t, page_size + 1> functors{};
  for (std::size_t arity = 1; arity <= page_size; ++arity) {
    functors[arity] = PL_new_functor_sz(PL_new_atom("bindings"), arity);
  }
  return functors;
}();

}  // namespace

TreeVariables::TreeVariables(std::size_t variable_count) {
  if (variable_count == 0) {
    return;
  }
  root_ = check(PL_new_term_ref());
  page_ = page_functors[std::min(variable_count, page_size)];
  for (std::size_t reach = page_size; reach < variable_count; reach *= page_size) {
    ++levels_;
  }
}

void TreeVariables::get(TreeVariable variable, term_t value) const {
  term_t page = root_;
  for (unsigned level = levels_; level-- > 0; page = value) {
    const std::size_t slot = (variable >> (level * page_bits)) % page_size;
    check(PL_unify_functor(page, page_) && PL_get_arg_sz(slot + 1, page, value));
  }
}

PlTerm TreeVariables::get(TreeVariable variable) const {
  const term_t value = check(PL_new_term_ref());
  get(variable, value);
  return wrap(value);
}

PlTerm TreeVariables::values(const std::vector<TreeVariable>& variables) const {
  return list_term(variables, [&](TreeVariable variable) { return get(variable); });
}

Pattern::Pattern(PlTerm pattern) {
  for_each_item(pattern[3], [&](PlTerm number) { variables_.push_back(number.as_uint32_t()); });
  if (!PL_get_atom(raw(pattern[1]), &atom_)) {
    record_ = Record(variables_.empty() ? pattern[1] : compound("-", {pattern[1], pattern[2]}));
  }
}

void Pattern::instantiate(const TreeVariables& bindings, term_t instance) const {
  if (atom_ != 0) {
    check(PL_put_atom(instance, atom_));
    return;
  }
  record_.copy_to(wrap(instance));
  if (variables_.empty()) {
    return;
  }
  const term_t rest = check(PL_new_term_refs(3));
  const term_t fresh = rest + 1;
  const term_t value = rest + 2;
  check(PL_get_arg_sz(2, instance, rest));
  for (const TreeVariable variable : variables_) {
    bindings.get(variable, value);
    check(PL_get_list(rest, fresh, rest) && PL_unify(fresh, value));
  }
  check(PL_get_arg_sz(1, instance, instance));
}

PlTerm Pattern::instantiate(const TreeVariables& bindings) const {
  const term_t instance = check(PL_new_term_ref());
  instantiate(bindings, instance);
  return wrap(instance);
}

}  // namespace bt::swi
