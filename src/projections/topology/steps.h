#pragma once

// A step runs from a change of the cluster's shape until all its Nodes are Ready.

#include "model/topology.h"
#include "projections/engine/groups.h"
#include "projections/engine/rule_run.h"
#include "projections/topology/table.h"

namespace poolbook {

// Keeps the steps that are under way, and looks at one only when something bears on it.
class StepFollower {
 public:
  // Each of these adds the change to history, and its step to the state.
  void start_addition(const ClusterPart& part, Timestamp appeared_at, const TopologyTable& table,
                      const TopologyMemory& memory, RuleContext& context);
  void start_removal(const ClusterPart& part, const Topology& topology, const TopologyMemory& memory,
                     RuleContext& context);

  // Judges steps by the memory's outages, and adds those that are over to history. Do not call this in a gap.
  void follow(const Topology& topology, const TopologyMemory& memory, RuleRun& run);

 private:
  void start(const TopologyStep& step, const Topology& topology, const TopologyMemory& memory, RuleContext& context);
  void follow_step(const std::string& key, const Topology& topology, const TopologyMemory& memory,
                   RuleContext& context);

  // These two hold the keys of steps.
  Groups<Timestamp> by_end_;
  NameSet awaiting_nodes_;
  std::optional<TopologyMemory> judged_by_;
};

}  // namespace poolbook
