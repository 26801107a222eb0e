#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "projections/engine/inputs.h"

namespace poolbook {

// Sorts subjects into groups, for a rule's working set. A subject is in at most one group, and no group is empty.
template <class Group>
class Groups {
 public:
  // Moves the subject to `group`, or takes it out if that is unset. Returns the group that it was in.
  std::optional<Group> set(std::string_view subject, const std::optional<Group>& group) {
    std::optional<Group> earlier;
    if (const auto known = group_by_subject_.find(subject); known != group_by_subject_.end()) {
      if (known->second == group) return group;
      earlier = std::move(known->second);
      const auto old_group = groups_.find(*earlier);
      old_group->second.erase(known->first);
      if (old_group->second.empty()) groups_.erase(old_group);
      group_by_subject_.erase(known);
    }
    if (group) {
      groups_[*group].emplace(subject);
      group_by_subject_.emplace(subject, *group);
    }
    return earlier;
  }

  [[nodiscard]] const std::map<Group, NameSet>& groups() const { return groups_; }
  [[nodiscard]] Count subject_count() const { return std::ssize(group_by_subject_); }

 private:
  std::map<std::string, Group, std::less<>> group_by_subject_;
  std::map<Group, NameSet> groups_;
};

// Puts the subject in the set, or takes it out.
inline void set_membership(NameSet& set, std::string_view subject, bool is_in) {
  if (is_in) {
    set.emplace(subject);
  } else if (const auto known = set.find(subject); known != set.end()) {
    set.erase(known);
  }
}

}  // namespace poolbook
