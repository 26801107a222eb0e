#pragma once

// A step runs from a change of the cluster's shape until all its Nodes are Ready.

#include "model/topology.h"
#include "projections/topology/topology.h"
#include "projections/turn.h"

namespace poolbook {

// Each tells of the part, and adds its step to the memory.
void start_addition(const ClusterPart& part, Timestamp appeared_at, const Topology& topology, TopologyMemory& memory,
                    Turn& turn);
void start_removal(const ClusterPart& part, const Topology& topology, TopologyMemory& memory, Turn& turn);

// Judges each step by the memory's spells of trouble, and tells of those that are over. Not for a gap.
void follow_steps(const Topology& topology, TopologyMemory& memory, Turn& turn);

}  // namespace poolbook
