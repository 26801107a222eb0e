#pragma once

// Which replicas count toward quorum, and whether they have it.

#include <vector>

#include "model/topology.h"
#include "projections/engine/rule_run.h"
#include "projections/topology/topology.h"

namespace poolbook {

// A replica that is joining or leaving counts on neither side, or each step from one to two and back would be a loss.
// If that leaves none, those that are Ready count, or else all.
[[nodiscard]] std::vector<const Node*> voters_of(const Topology& topology, const TopologyMemory& memory,
                                                 const ClusterView& view);

// Notes in the memory, whose parts are up to date, whether quorum is lost.
void follow_quorum(const Topology& topology, TopologyMemory& memory, RuleContext& context);

// For a Node of the control plane that has no Machine any more. It may stay for a while, and has been leaving `since`.
void note_former_voter(const Node& node, Timestamp since, RuleContext& context);
[[nodiscard]] bool is_former_voter(const Node& node, const Scope& cluster);

}  // namespace poolbook
