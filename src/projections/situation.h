#pragma once

// What the rules of one unit share, worked out once for each turn.

#include "projections/health.h"
#include "projections/node_refs.h"
#include "projections/providers/provider.h"
#include "projections/topology/topology.h"

namespace poolbook {

struct PoolSituation {
  const ClusterView& view;
  const Pool& pool;
  PoolNodes nodes;
  Infrastructure infrastructure;
  std::vector<const NodeRef*> doubtful = doubtful_refs(pool, nodes);

  // If not, they may still be right, in another order or without uids.
  [[nodiscard]] bool refs_are_plainly_right() const {
    return doubtful.empty() && pool.reported.node_refs.size() == nodes.nodes.size();
  }
};

struct CheckSituation {
  const ClusterView& view;
  const HealthCheck& check;
  const Health& health;
};

struct ClusterSituation {
  const ClusterView& view;
  Topology topology;
};

struct SourceSituation {
  const ClusterView& view;  // Empty, unless the source is a workload cluster.
  const Coverage& coverage;
};

// A cluster as the owner of findings. It has no uid: its Nodes can be recorded without its Cluster.
[[nodiscard]] inline Subject cluster_owner(const ClusterView& view) {
  return view.subject("Cluster", {.name = view.name.name});
}

}  // namespace poolbook
