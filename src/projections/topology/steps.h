#pragma once

// A step runs from a change of the cluster's shape until all its Nodes are Ready.

#include "model/topology.h"
#include "projections/engine/rule_run.h"
#include "projections/topology/topology.h"

namespace poolbook {

// Each of these adds the change to history, and its step to the memory.
void start_addition(const ClusterPart& part, Timestamp appeared_at, const Topology& topology, TopologyMemory& memory,
                    RuleContext& context);
void start_removal(const ClusterPart& part, const Topology& topology, TopologyMemory& memory, RuleContext& context);

// Judges each step by the memory's outages, and adds those that are over to history. Do not call this in a gap.
void follow_steps(const Topology& topology, TopologyMemory& memory, RuleRun& run);

}  // namespace poolbook
