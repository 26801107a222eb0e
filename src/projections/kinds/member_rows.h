#pragma once

// Keeps the Member rows of every kind of pool, and adds their changes to history. Each call but the last two costs
// the same whatever the size of the pool.

#include "projections/engine/rule_run.h"

namespace poolbook {

// A PoolKind calls this to say whether an instance is one of the pool's members now.
void set_member(const std::string& pool, const std::string& provider_id, bool is_current, RuleContext& context);

// Brings the Member with this key in line with its Node, after that Node or its Machine has changed.
void update_member(const std::string& key, RuleContext& context);

// Stores a Member, and queues the owners that depend on it.
void put_member(Member member, RuleContext& context);

// Forgets the subjects of the run that left the pool long enough ago.
void forget_departed_members(const Pool& pool, RuleRun& run);

// Forgets all Members of a pool that is gone.
void forget_members(const Pool& pool, RuleContext& context);

// Throws std::logic_error unless the counts of the pool's Members agree with its instances and their Nodes.
void check_counts(const Pool& pool, const ClusterView& view);

}  // namespace poolbook
