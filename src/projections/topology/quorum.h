#pragma once

// Which replicas count toward quorum, and whether they have it.

#include <vector>

#include "model/topology.h"
#include "projections/engine/rule_run.h"
#include "projections/topology/topology.h"

namespace poolbook {

// A replica that is joining or leaving counts on neither side, or each step from one to two and back would be a loss.
// If that leaves none, those that are Ready count, or else all.
[[nodiscard]] std::vector<const Node*> voters_of(const TopologyMemory& memory, const ClusterView& view);

// Counts the voters, one Node at a time.
class QuorumFollower {
 public:
  // Notes in the memory whether quorum is lost, after these Nodes have changed. Their parts must be up to date.
  void follow(const NameSet& nodes, const Topology& topology, TopologyMemory& memory, RuleContext& context);

 private:
  void count(std::string_view node, const TopologyMemory& memory, const ClusterView& view);

  NameSet voters_;
  NameSet ready_voters_;
  std::optional<Outage> counted_with_;  // Who votes depends on when quorum was lost.
};

// For a Node of the control plane that has no Machine any more. It may stay for a while, and has been leaving `since`.
void note_former_voter(const Node& node, Timestamp since, RuleContext& context);
[[nodiscard]] bool is_former_voter(const Node& node, const Scope& cluster);

}  // namespace poolbook
