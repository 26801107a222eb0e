#pragma once

#include <map>

#include "projections/view.h"

namespace poolbook {

// Tells the Machines that a scale-down, a rollout or a deletion is taking away. A pool's Nodes go before its Machines
// do, so a health check finds those unhealthy, though nothing is wrong. Keeps a reference to the view.
class PlannedRemovals {
 public:
  explicit PlannedRemovals(const ClusterView& view) : view_(view) {}

  [[nodiscard]] bool includes(const Machine& machine);

 private:
  [[nodiscard]] bool has_all_its_nodes(const Pool& pool);

  const ClusterView& view_;
  std::map<const Pool*, bool> full_pools_;  // Many Machines may ask about one pool.
};

}  // namespace poolbook
