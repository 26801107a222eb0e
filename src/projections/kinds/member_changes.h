#pragma once

// A pool's facts and Members as MemberChanges. History carries them as things change, and the state gives those that
// a window starts from.

#include <vector>

#include "model/history.h"
#include "model/state.h"

namespace poolbook {

// `pool` is null when it is gone.
[[nodiscard]] MemberChange member_change_of(const Pool* pool);
[[nodiscard]] MemberChange member_change_of(const Member& member);
[[nodiscard]] MemberChange member_change_of(const Machine& machine, bool is_unhealthy, const Scope& cluster);

// The changes that lead from nothing to how the pool stands, its oldest members first.
[[nodiscard]] std::vector<MemberChange> standing_members(const PoolKey& pool, const Scope& cluster);

}  // namespace poolbook
