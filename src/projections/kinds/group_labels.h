#pragma once

// What a Node's labels say about its pool.

#include "projections/settings.h"

namespace poolbook {

// The name that EKS, GKE or AKS has for the Node's managed group, or an empty text.
[[nodiscard]] std::string managed_group_of(const Node& node);

// Returns the Node's NodePool, or else its NodeGroup. The result is never empty.
[[nodiscard]] PoolKey pool_by_labels(const Node& node, const Settings& settings);

}  // namespace poolbook
