#pragma once

#include "store/log/base.h"

namespace poolbook {

// Adds the index entries that stand for the base at the store's floor, whose state is `state`. A rebuild starts from
// them, and pruning keeps exactly their keys, so both leave the same answers.
void index_base(const ReadSnapshot& snapshot, const Base& base, const State& state, Batch& batch);

}  // namespace poolbook
