#pragma once

#include <map>
#include <string_view>

#include "projections/node_refs.h"

namespace poolbook {

// For each missing ID, a Node that no pool lists and that would match it if case and repeated slashes did not count.
[[nodiscard]] std::map<std::string_view, const Node*> nearly_matching_nodes(const PoolNodes& nodes,
                                                                            const Scope& cluster);

}  // namespace poolbook
