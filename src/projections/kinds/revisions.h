#pragma once

// Follows a pool's template, so that a member's age can tell whether it was made from the present one.
//
// A pool's revision is a digest of the fields that are not as they were first seen. So the template that was first seen
// has the empty revision, and a rollback returns to the revision that the older members have.

#include "projections/engine/rule_run.h"

namespace poolbook {

// For a change of a pool's object, before it is made. Adds a change of the template to history, and opens its rollout.
void follow_template(const Pool* before, const Pool& after, RuleContext& context);
// The same for a change of a MachinePool's infrastructure pool.
void follow_template(const Pool& pool, const InfraPool& before, const InfraPool& after, RuleContext& context);

// Starts the rollout that `rolloutAfter` asks for, once its time has come.
void follow_rollout_after(const Pool& pool, RuleRun& run);

// Gives a new member the revision that its pool had at `made_at`, if that is known.
void set_revision(Member& member, Timestamp made_at, const Scope& cluster);

// Judges a current member. It may correct the member's revision.
void set_freshness(Member& member, const Pool& pool, const Scope& cluster);

// Returns the pool's memory, or an empty one.
[[nodiscard]] PoolMemory memory_of(const PoolKey& pool, const Scope& cluster);

}  // namespace poolbook
