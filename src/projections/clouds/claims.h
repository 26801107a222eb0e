#pragma once

// Keeps the claims of pools on cloud groups, as model/group_claims.h describes them. Each call queues the pools whose
// right to a group it may have changed.

#include "projections/engine/rule_context.h"

namespace poolbook {

// `after` is null when the pool is gone. A pool that is seen for the first time has named its group since it was made,
// but only an API server's word is taken for when that was, never a sender's.
void follow_claim(const Pool* before, const Pool* after, bool trusts_creation_time, World& world);

// For a new version of the pool's infrastructure pool, which the state does not hold yet.
void follow_claim(const Pool& pool, const InfraPool& object, World& world);

// Gives a state of format 1, which has no claims, those that its pools' ages suggest.
void add_missing_claims(World& world);

}  // namespace poolbook
