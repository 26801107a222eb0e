#pragma once

// Decides which pool each Node is in, and keeps the Member rows in line with that. Every Node is in one pool.

#include "projections/engine/rule_context.h"

namespace poolbook {

// The member that a Node stands for.
struct Membership {
  PoolKey pool;
  Member::Basis basis = Member::Basis::node;
  std::string id;
};

// The first of these applies: a MachinePool lists the Node's provider ID; a pool has a Machine or a NodeClaim for it;
// its group label names a managed MachinePool; its labels name a NodePool; it is in a NodeGroup.
[[nodiscard]] Membership membership_of(const Node& node, const ClusterView& view);

// Each of these notes in `World::unsettled` what a change of facts bears on. Call it before the change is made.
void unsettle(const Node* before, const Node* after, RuleContext& context);
void unsettle(const Machine* before, const Machine* after, RuleContext& context);
void unsettle(const MachineSet* before, const MachineSet* after, RuleContext& context);
void unsettle(const Pool* before, const Pool* after, RuleContext& context);
inline void unsettle(const void* /*before*/, const void* /*after*/, RuleContext& /*context*/) {}

// Notes that a MachinePool may have become the owner of the Nodes with this group label, or may have ceased to be.
void unsettle_node_group(const PoolKey& pool, const std::string& group, RuleContext& context);

// Brings the rows up to date for all that has been noted, and adds their changes to history. The cost follows the
// number of Nodes and Machines that were noted, and the size of each pool that was.
void settle_members(World& world);

}  // namespace poolbook
