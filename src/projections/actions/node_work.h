#pragma once

#include "projections/situation.h"

namespace poolbook {

// Whether a pool's controller attends to its Nodes now. It does not for a pool that is being deleted, nor while an
// empty list of provider IDs may only mean that the provider has not written it yet.
[[nodiscard]] inline bool attends_to_nodes(const PoolSituation& situation) {
  const Pool& pool = situation.pool;
  return situation.view.covered() && !pool.meta.deleting_since && (!pool.provider_ids.empty() || pool.replicas == 0);
}

}  // namespace poolbook
