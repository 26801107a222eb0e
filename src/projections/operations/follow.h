#pragma once

// Opens and ends a pool's operations. It has at most one scale and one upgrade running, side by side.

#include "model/operation.h"
#include "projections/node_refs.h"
#include "projections/turn.h"

namespace poolbook {

// For a change of a pool's facts, before it is made: opens, supersedes and abandons. `after` is null when it is gone.
void note_operations(const Pool& before, const Pool* after, Turn& turn);

// Ends those that have converged, and notes how the others are faring.
void follow_operations(const Pool& pool, const PoolNodes& nodes, Turn& turn);

// How far a running operation of this pool has got.
[[nodiscard]] Progress progress_of(const Operation& operation, const Pool& pool, const ClusterView& view);

}  // namespace poolbook
