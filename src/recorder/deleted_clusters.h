#pragma once

// A cluster that was deleted before the floor, and has been silent since, is forgotten: see projections/forgetting.h.
// A store does that by leaving the cluster out of its base. The caches of a bucket each have a floor of their own, and
// must still agree on the state, so there the writer logs an event that makes all of them drop the cluster.

#include <vector>

#include "model/state.h"
#include "model/submission.h"
#include "store/store.h"

namespace poolbook {

// Returns the clusters to forget. `state` is the state after the event `last`, which is not under the floor.
[[nodiscard]] std::vector<ClusterId> clusters_to_forget(const ReadSnapshot& snapshot, const State& state,
                                                        Sequence last);

// Returns whether the log has nothing about the cluster after the event `last`.
[[nodiscard]] bool is_silent_after(const ReadSnapshot& snapshot, const ClusterId& cluster, Sequence last);

// Returns the cursors that must be stored as the clusters are forgotten.
[[nodiscard]] std::vector<Item> cursors_for_forgetting(const ReadSnapshot& snapshot,
                                                       const std::vector<ClusterId>& clusters);

// Returns the event that makes the engine forget a cluster.
[[nodiscard]] Input forgetting_event(const ClusterId& cluster, Timestamp time);

}  // namespace poolbook
