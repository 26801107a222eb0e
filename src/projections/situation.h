#pragma once

// What the rules of one unit share, worked out once for each turn.

#include "projections/health.h"
#include "projections/node_refs.h"

namespace poolbook {

struct PoolSituation {
  const ClusterView& view;
  const Pool& pool;
  PoolNodes nodes;
};

struct CheckSituation {
  const ClusterView& view;
  const HealthCheck& check;
  Health health;
};

}  // namespace poolbook
