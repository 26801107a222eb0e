#pragma once

#include <map>
#include <optional>

#include "doctor/cluster_visit.h"
#include "ingest/kubernetes/watcher.h"

namespace poolbook {

using ListedClusters = std::map<QualifiedName, Cluster>;

// Visits each of `clusters`, by its Secret or its --workload-kubeconfig. `clusters` is unset, and `management` may be
// null, if they could not be listed: only those with a file are then visited.
void examine_workload_clusters(const WatchOptions& options, const std::optional<ListedClusters>& clusters,
                               ClusterVisit* management, Checkup& checkup);

}  // namespace poolbook
