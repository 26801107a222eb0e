#pragma once

// Finds pools, clusters, health checks, Machines, Nodes and instances by any part of what they have been called.

#include <functional>
#include <string>
#include <vector>

#include "store/index/object_index.h"
#include "store/paging.h"

namespace poolbook {

using NamedFilter = std::function<bool(const Named&)>;

// Whole matches come first, then those that start with `asked`, then the rest; and within each, pools before Nodes.
// It reads every alias, of which there are a few for each Node that there has ever been.
[[nodiscard]] Page<Alias> search_aliases(const ReadSnapshot& reading, std::string_view asked, const NamedFilter& wanted,
                                         const PageRequest& request);

// The few aliases that are nearest to a mistyped or shortened one, nearest first.
[[nodiscard]] std::vector<std::string> nearest_aliases(const ReadSnapshot& reading, std::string_view asked,
                                                       const NamedFilter& wanted);

// The bare name of its pool, or empty.
[[nodiscard]] std::string pool_behind(const ReadSnapshot& reading, const Alias& alias);

// As an API server has it, or `Instance`.
[[nodiscard]] std::string_view kind_of(const Named& named);
[[nodiscard]] std::vector<std::string_view> searched_kinds();

}  // namespace poolbook
