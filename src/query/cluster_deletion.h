#pragma once

#include "model/gap_reasons.h"
#include "query/moment.h"
#include "store/index/event_index.h"

namespace poolbook {

// Returns whether a watch has the cluster's Nodes or is trying to, as for one that was moved to another management
// cluster.
[[nodiscard]] inline bool may_still_be_watched(const Coverage* coverage) {
  return coverage != nullptr && coverage->via == Coverage::Via::watch &&
         (coverage->covered || (coverage->reason != cluster_deleted_reason && !is_own_gap(coverage->reason)));
}

// Returns whether the cluster had a Cluster, which by the event `seq` was gone. `scope` is the cluster's at that point,
// with at least its Cluster and its TopologyMemory.
[[nodiscard]] inline bool was_cluster_deleted(const ReadSnapshot& snapshot, const ClusterId& cluster,
                                              const Scope& scope, Sequence seq) {
  if (!scope.all<Cluster>().empty()) return false;
  const ObjectId id = object_id_of(cluster);
  if (version_until(snapshot, id, seq)) return object_at(snapshot, id, seq) == nullptr;
  // The base of an earlier release did not keep the deletion.
  const auto* memory = scope.find<TopologyMemory>();
  return memory != nullptr && memory->cluster_deleted;
}

}  // namespace poolbook
