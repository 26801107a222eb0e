#pragma once

#include "projections/topology/topology.h"
#include "projections/turn.h"

namespace poolbook {

// Tells of each replica and each zone of workers that is added or removed, and later of how the cluster fared.
// Keeps the cluster's TopologyMemory, which also says whether quorum is lost.
void follow_topology(const Topology& topology, Turn& turn);

// For a change of a Cluster, which is null when it is gone. One made again under its name starts afresh.
void note_topology(const Cluster* after, Turn& turn);

// For a change of a Machine, which tells what its Node is for and whether it is leaving.
void note_topology(const Machine* before, const Machine* after, Turn& turn);

// Null for a cluster whose Nodes were never seen, or that is gone or going.
[[nodiscard]] const TopologyMemory* living_topology(const ClusterView& view);

}  // namespace poolbook
