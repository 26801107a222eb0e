#pragma once

// Opens and ends a pool's operations. A pool has at most one of each type running, side by side.

#include "model/operation.h"
#include "projections/engine/rule_context.h"

namespace poolbook {

// Opens, supersedes and abandons operations for a change of a pool's facts, before that change is made. `after` is null
// when the pool is gone.
void open_and_end_operations(const Pool& before, const Pool* after, RuleContext& context);

// Opens a rollout that has its fields, their values and `opened_by`, before the pool changes from `before` to `after`.
// If the version changes too, the upgrade gets the fields instead.
void open_rollout(Operation rollout, const Pool& before, const Pool& after, RuleContext& context);

// Ends the operations that have converged, and notes how the others are faring.
void follow_operations(const Pool& pool, RuleContext& context);

// Notes in the pool's running operations that one Node has left it, or another has joined, or both.
void note_node_change(const PoolKey& pool, const std::optional<NodeRef>& left, const std::optional<NodeRef>& joined,
                      RuleContext& context);
// The same for one Node, and for the running operation with this key.
void note_node_change(const std::string& operation, const NodeRef& node, bool joined, RuleContext& context);

// How far a running operation of this pool has got. This takes one pass over the pool.
[[nodiscard]] Progress progress_of(const Operation& operation, const Pool& pool, const ClusterView& view);

}  // namespace poolbook
