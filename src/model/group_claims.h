#pragma once

// Which namespace a cloud group belongs to. Anyone who can write a pool can name any group in it, so a group belongs
// to the namespace whose pool named it first. It passes to another only by a pool that names it after that one is gone.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/state.h"

namespace poolbook {

// That a pool names a group, or once did.
struct GroupClaim {
  QualifiedName pool;
  std::string cluster;  // A bare name.
  std::string place;    // Where the pool says that the group is, as in places.h. Empty for anywhere.
  Timestamp since;
  Sequence seq;  // Orders the claims of one moment.
  std::optional<Timestamp> ended_at;
  bool operator==(const GroupClaim&) const = default;
};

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

}  // namespace poolbook
