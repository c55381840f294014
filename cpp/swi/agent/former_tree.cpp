#include "swi/agent/former_tree.hpp"

namespace bt::swi {

void FormerTree::use(Group& present, std::size_t agent, const std::function<void(Group&)>& body) {
  const std::shared_ptr<FormerTree> alive = shared_from_this();
  const PlFrame frame;
  if (group->options().world) {
    group->follow_world();
  }
  Blackboard own = group->blackboard(agent);
  Blackboard other = present.blackboard(agent);
  // Only what has changed is copied back, since a value may not have fitted on the way here.
  std::vector<PlTerm> before;
  for (const auto& [former_id, present_id] : variables) {
    own.set_if_fits(former_id, other.value(present_id));
    before.push_back(own.value(former_id));
  }
  const bool shares_entries = own.tree().is_open() && other.tree().is_open();
  if (shares_entries) {
    own.stored().entries = other.stored().entries;
  }
  const std::map<std::string, Record> entries_before = own.stored().entries;
  const auto hand_back = [&] {
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (const PlTerm value = own.value(variables[i].first); !(value == before[i])) {
        other.set_if_fits(variables[i].second, value);
      }
    }
    for (const auto& [key, setting] : own.stored().entries) {
      const auto earlier = entries_before.find(key);
      if (shares_entries && (earlier == entries_before.end() || !(earlier->second == setting))) {
        other.stored().entries[key] = setting;
      }
    }
    if (!group->population().is_living(agent) && present.population().is_living(agent)) {
      present.population().kill(agent);
    }
    report(present, agent);
  };
  try {
    guarded([&] { body(*group); });
  } catch (const Raised&) {
    hand_back();
    throw;
  }
  hand_back();
}

void FormerTree::report(Group& present, std::size_t agent) {
  std::vector<NodeId> places;
  for (const NodeId id : match.from().clean_up_owners()) {
    if (group->population().cells(agent)[match.from().node(id).stopping] != 0) {
      places.push_back(match.nearest(id));
    }
  }
  if (group->has_extras(agent)) {
    const StoredTerms& stored = group->extras(agent).stored;
    for (const auto& entry : stored.terms) {
      if (entry.first.kind == StoredTerms::Kind::EndingTask) {
        places.push_back(match.nearest(entry.first.owner));
      }
    }
    for (const NodeId id : stored.former_clean_ups) {
      places.push_back(match.nearest(id));
    }
  }
  if (!places.empty() || present.has_extras(agent)) {
    Group::Extras& extras = present.extras(agent);
    extras.former = places.empty() ? nullptr : shared_from_this();
    extras.stored.former_clean_ups = std::move(places);
  }
}

}  // namespace bt::swi
