#pragma once

// Behind a ClusterClass, people edit the Cluster, and the topology controller carries their changes to its pools.

#include "codec/json.h"
#include "model/actor.h"
#include "model/edit.h"
#include "store/store.h"

namespace poolbook {

// Returns the item of the cluster's history in which somebody asked for a change of a pool's size, version or template,
// if the topology controller made that change. `object` is the version that holds it, and `writer` wrote `edit`.
[[nodiscard]] std::optional<HistoryItem> topology_edit_behind(const ReadSnapshot& snapshot, const HistoryItem& change,
                                                              Json object, const Edit& edit, const Actor& writer);

}  // namespace poolbook
