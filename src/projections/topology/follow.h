#pragma once

#include "projections/topology/quorum.h"
#include "projections/topology/steps.h"
#include "projections/topology/table.h"

namespace poolbook {

struct TopologyWorkingSet {
  TopologyTable table;
  QuorumFollower quorum;
  StepFollower steps;
  NameSet without_machine;  // Whether one of these Nodes is a leftover depends on all the Machines.
};

// Updates the rule's TopologyWorkingSet for the Nodes of the run. History gets an item for each replica and each zone
// of workers that is added or removed, and later one that says how the cluster fared. The cluster's TopologyMemory says
// whether quorum is lost.
void follow_topology(RuleRun& run);

// For a change of a Cluster, which is null when it is gone. One that is made again under its name starts afresh.
void note_cluster_in_topology(const Cluster* after, RuleContext& context);

// Null for a cluster whose Nodes were never seen, or that is gone or going.
[[nodiscard]] const TopologyMemory* living_topology(const ClusterView& view);

}  // namespace poolbook
