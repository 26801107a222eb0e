#pragma once

// A pool can go before its infrastructure pool does, whose group and finalizer are then still to be removed. So a pool
// that is gone is remembered for as long as that object lasts, and keeps those two actions.

#include <vector>

#include "projections/engine/rule_context.h"

namespace poolbook {

// Call this for a pool that is gone, before its facts are erased.
void start_teardown(const Pool& pool, RuleContext& context);
// Forgets the teardown of the pool, if there is one.
void end_teardown(const PoolKey& pool, RuleContext& context);

// Returns what is left of a pool that is gone, unless a living pool has taken its infrastructure. The
// teardown ends with that, or with the infrastructure pool.
[[nodiscard]] std::optional<Pool> follow_teardown(const PoolKey& pool, RuleContext& context);

// Returns what is left of each: its name, its uid and its reference to the infrastructure.
[[nodiscard]] std::vector<Pool> pools_in_teardown(const Scope& cluster);

// Queues the teardowns of the whole fleet whose infrastructure pool, and so whose group, has this name.
void queue_teardowns(const std::string& infrastructure_name, World& world);

}  // namespace poolbook
