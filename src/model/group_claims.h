#pragma once

// Which namespace a cloud group belongs to. Anyone who can write a pool can name any group in it, so a group belongs
// to the namespace whose pool named it first. It passes to another only by a pool that names it after that one is gone.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cloud_event.h"
#include "model/state.h"

namespace poolbook {

// An EKS node group is not the Auto Scaling group of the same name, so it is claimed and indexed under another.
[[nodiscard]] std::string node_group_name(std::string_view name);
// The name under which the event's group is claimed and indexed.
[[nodiscard]] std::string claimed_name(const CloudEvent& event);

// The claims on the groups of one name, in any case, are a scope of the state.
inline constexpr std::string_view claims_scope_prefix = "claims ";
[[nodiscard]] std::string claims_scope(std::string_view group);

// Earliest first.
[[nodiscard]] std::vector<GroupClaim> claims_on(std::string_view group, const State& state);
[[nodiscard]] std::optional<GroupClaim> claim_of(const QualifiedName& pool, std::string_view group, const State& state);
void put_claim(std::string_view group, const GroupClaim& claim, State& state);

// Whether the pools of `ns` must be told nothing of the group of this name in `source`.
[[nodiscard]] bool is_anothers_group(std::string_view ns, std::string_view group, std::string_view source,
                                     const State& state);

// Whether the rules for the pools of `ns` must not see the event. The state forgets earlier owners, so that includes
// whatever occurred before those pools named its group.
[[nodiscard]] bool is_anothers_event(std::string_view ns, const CloudEvent& event, const State& state);

// All claims that there have been on the groups of one name, which tell whose a group was at any time.
class ClaimHistory {
 public:
  // Call these for each change of the claims' scope, in order. `pool` is the key of the entry.
  void note_put(const std::string& pool, GroupClaim claim);
  void note_erased(const std::string& pool, Timestamp time);

  // When the group in `source` belonged to `ns`, oldest first. The time before any claim is its first owner's, and an
  // owner keeps it until the next one names it. A group that no pool has claimed is withheld from no one.
  [[nodiscard]] std::vector<Window> times_owned_by(std::string_view ns, std::string_view source) const;

 private:
  struct Past {
    GroupClaim claim;      // As it last stood.
    Timestamp free_since;  // When the state last held no claim before this one. It cannot be dated back past that.
    std::size_t erasures;  // How often that had happened.
  };

  std::vector<Past> claims_;
  std::map<std::string, std::size_t> held_;  // By pool, the places in `claims_` of those that the state holds.
  Timestamp free_since_ = Timestamp::min();
  std::size_t erasures_ = 0;
};

}  // namespace poolbook
