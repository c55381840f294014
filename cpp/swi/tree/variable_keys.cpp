#include "swi/tree/variable_keys.hpp"

namespace bt::swi {
namespace {

const PlFunctor qualified(":", 2);
const PlFunctor scope_source("scope", 1);

}  // namespace

void VariableKeys::add(PlTerm key, VariableId id) {
  std::uint32_t scope = 0;
  for (; key.is_functor(qualified); put_argument(key, key, 2)) {
    scope = inner_scope(scope, key[1]);
  }
  names_.push_back(atom_of(key).value_or(0));
  if (names_.back() != 0) {
    scopes_[scope].variables[names_.back()] = id;
  }
}

// node(Id, Parent, Kind, Labels, Source)
void VariableKeys::read_scopes(PlTerm nodes) {
  for_each_item(nodes, [&](PlTerm node) {
    const NodeId parent = read_id(node[2]);
    const std::uint32_t outer = parent == none ? 0 : scope_of_node_[parent];
    scope_of_node_.push_back(node[5].is_functor(scope_source) ? inner_scope(outer, node[5][1])
                                                              : outer);
  });
  if (scopes_.size() == 1) {
    scope_of_node_ = std::vector<std::uint32_t>();
  }
}

std::uint32_t VariableKeys::inner_scope(std::uint32_t outer, PlTerm name) {
  const auto next = static_cast<std::uint32_t>(scopes_.size());
  const std::uint32_t scope =
      scopes_[outer].inner.try_emplace(canonical_text(name), next).first->second;
  if (scope == next) {
    scopes_.push_back({outer, Record(name)});
  }
  return scope;
}

std::optional<VariableId> VariableKeys::find(PlTerm key, NodeId user) const {
  for (std::uint32_t scope = scope_of(user); scope != none; scope = scopes_[scope].outer) {
    if (const auto id = find_in(scope, key)) {
      return id;
    }
  }
  return std::nullopt;
}

std::vector<PlTerm> VariableKeys::full_keys(PlTerm key, NodeId user) const {
  std::vector<PlTerm> keys{key};
  for (std::uint32_t scope = scope_of(user); scope != 0; scope = scopes_[scope].outer) {
    std::vector<PlTerm> from_outside;
    from_outside.reserve(keys.size() + 1);
    for (const PlTerm& inner : keys) {
      from_outside.push_back(compound(":", {scopes_[scope].name.term(), inner}));
    }
    from_outside.push_back(key);
    keys.swap(from_outside);
  }
  return keys;
}

std::optional<VariableId> VariableKeys::find_in(std::uint32_t scope, PlTerm key) const {
  const Scope& here = scopes_[scope];
  if (const auto name = atom_of(key)) {
    const auto entry = here.variables.find(*name);
    return entry == here.variables.end() ? std::nullopt : std::optional(entry->second);
  }
  if (here.inner.empty() || !key.is_functor(qualified) || !key.is_acyclic()) {
    return std::nullopt;
  }
  const auto entry = here.inner.find(canonical_text(key[1]));
  return entry == here.inner.end() ? std::nullopt : find_in(entry->second, key[2]);
}

}  // namespace bt::swi
