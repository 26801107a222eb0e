#pragma once

#include <functional>
#include <string>

#include "query/event_query.h"
#include "store/index/event_index.h"

namespace poolbook {

// Visits the versions of the objects that the change register is about, oldest first, for as long as `visit` returns
// true. It reads the index only, so Nodes and Machines cost nothing. It heeds all of the filter but `types`, and lets
// through every infrastructure pool in the namespace of `pool`.
void for_each_governed_version(const ReadSnapshot& reading, const EventFilter& filter,
                               const std::function<bool(const VersionEntry&)>& visit);

}  // namespace poolbook
