#pragma once

// Finds the pool that a user means. Pools of different kinds can have one name, and so can the NodePools and the
// NodeGroups of different clusters.

#include "query/moment.h"

namespace poolbook {

// Several pools fit, and none of them is a MachinePool.
struct AmbiguousPoolError : std::runtime_error {
  struct Choice {
    PoolId pool;
    ClusterId cluster;
  };
  explicit AmbiguousPoolError(std::vector<Choice> fitting);
  std::vector<Choice> choices;
};

// Throws InputError unless `kind` is a kind of pool.
void check_pool_kind(std::string_view kind);

// For a question about a window. Among the pools that fit, it chooses a MachinePool, or else the only one that still
// exists, or else the only one. If none fits, the result is a pool that the log does not hold.
[[nodiscard]] PoolId choose_pool(const ReadSnapshot& snapshot, const PoolName& name);
// For a question about the moment after the event `seq`. The pools that exist then come first.
[[nodiscard]] PoolId choose_pool(const ReadSnapshot& snapshot, const PoolName& name, Sequence seq);

}  // namespace poolbook
