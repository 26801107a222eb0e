#pragma once

// Finds the events of a pool or a cluster.

#include <functional>

#include "model/history.h"
#include "store/store.h"

namespace poolbook {

// Visits the events after `after`, up to and including `last`, that are in all that `where` names, for as long as
// `visit` returns true.
void for_each_placed(const ReadSnapshot& snapshot, const Placement& where, Sequence after, Sequence last,
                     bool descending, const std::function<bool(Sequence)>& visit);

}  // namespace poolbook
