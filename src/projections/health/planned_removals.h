#pragma once

// Tells which Machines a scale-down, a rollout or a deletion is taking away. A pool's Nodes go before its Machines do,
// so a health check finds those Machines unhealthy though nothing is wrong.

#include "projections/view.h"

namespace poolbook {

// What can be told from the Machine and its Member. It does not change with the size of the pool.
struct Removal {
  enum class Planned { no, yes, if_pool_has_all_its_nodes };

  Planned planned = Planned::no;
  PoolKey pool;
  friend auto operator<=>(const Removal&, const Removal&) = default;
};

[[nodiscard]] Removal removal_of(const Machine& machine, const ClusterView& view);
[[nodiscard]] bool is_planned(const Removal& removal, const ClusterView& view);

}  // namespace poolbook
