#pragma once

#include <string_view>
#include <vector>

#include "query/lives/traces.h"
#include "store/index/object_index.h"

namespace poolbook {

// The lives in which a Node, a Machine or an instance has gone by `asked`, which is as alias_for gives it.
// Only those that `wanted` lets through are looked at.
[[nodiscard]] std::vector<LifeTraces> find_life_traces(const ReadSnapshot& snapshot, std::string_view asked,
                                                       const std::function<bool(const Named&)>& wanted);

// The items of history in which health checks found the Machine unhealthy, or well again.
[[nodiscard]] std::vector<HistoryItem> read_verdicts(const ReadSnapshot& snapshot, const ClusterId& cluster,
                                                     const Trace<Machine>& machine);

}  // namespace poolbook
