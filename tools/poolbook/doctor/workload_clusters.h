#pragma once

#include <map>
#include <optional>

#include "doctor/cluster_visit.h"
#include "ingest/kubernetes/watcher.h"

namespace poolbook {

using ListedClusters = std::map<QualifiedName, Cluster>;

// Tries all that is watched in a cluster whose Nodes are recorded.
void examine_nodes(const WatchOptions& options, ClusterVisit& visit, Checkup& checkup);

// Visits each cluster that has a --workload-kubeconfig, and the rest of `clusters` by their Secrets. `clusters` is
// unset, and `management` may be null, if there is no management cluster or they could not be listed.
void examine_workload_clusters(const WatchOptions& options, const std::optional<ListedClusters>& clusters,
                               ClusterVisit* management, Checkup& checkup);

}  // namespace poolbook
