#pragma once

#include "store/store.h"

namespace poolbook {

// Adds the index entries that stand for the base at the store's floor. A rebuild starts from them, and pruning keeps
// exactly them, so both leave the same answers.
void index_base(const ReadSnapshot& reading, Batch& batch);

}  // namespace poolbook
