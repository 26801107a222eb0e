#pragma once

// A step runs from a change of the cluster's shape until all its Nodes are Ready.

#include "model/topology.h"
#include "projections/topology/topology.h"
#include "projections/turn.h"

namespace poolbook {

// Tells that a part was added or removed, and adds its step to the memory.
void start_step(const ClusterPart& part, bool added, const Topology& topology, TopologyMemory& memory, Turn& turn);

// Judges each step by the memory's spells of trouble, and tells of those that are over. Not for a gap.
void follow_steps(const Topology& topology, TopologyMemory& memory, Turn& turn);

}  // namespace poolbook
