#pragma once

// Keeps the Member rows of every kind of pool, and adds their changes to history. membership.cc decides which rows
// there are. Each call but the last three costs the same whatever the size of the pool.

#include "projections/engine/rule_run.h"

namespace poolbook {

// Says whether a MachinePool lists an instance now.
void set_listed(const PoolKey& pool, const std::string& provider_id, bool is_listed, RuleContext& context);

// These two add a member or bring it up to date, and imply a pool that the state lacks. `node` may be null.
void set_machine_member(const PoolKey& pool, const Machine& machine, const Node* node, RuleContext& context);
void set_node_member(const PoolKey& pool, const std::string& id, const Node& node, RuleContext& context);

// Brings a member in line with its pool and its Node.
void update_member(const Member& member, RuleContext& context);
// For a member whose Machine, or whose Node if that made it one, is gone.
void retire_member(const Member& member, RuleContext& context);
// Forgets a member whose Machine or Node lives on, in the pool `next` or, if that is empty, in none.
void move_member(const Member& member, const PoolKey& next, RuleContext& context);

// Stores a Member, and queues the owners that depend on it.
void put_member(Member member, RuleContext& context);

// Gives the state a pool for which the log holds no object.
void imply_pool(const PoolKey& key, RuleContext& context);
void end_if_implied_and_empty(const PoolKey& key, RuleContext& context);

// Forgets the subjects of the run that left the pool long enough ago.
void forget_departed_members(const PoolKey& pool, RuleRun& run);

// Forgets all Members of a pool that is gone. Their Nodes are left to be settled.
void forget_members(const PoolKey& pool, RuleContext& context);

// Throws std::logic_error unless the counts of the pool's Members agree with its instances and their Nodes.
void check_counts(const Pool& pool, const ClusterView& view);

}  // namespace poolbook
