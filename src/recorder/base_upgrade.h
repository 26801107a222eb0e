#pragma once

#include "store/log/base.h"

namespace poolbook {

// Returns the state of the base at the store's floor as today's release would have had it. An earlier release may have
// written the base, and its bytes are signed and stay as they are. So whatever indexes a base takes its state from
// here.
//
// Each object's facts are decoded again from its kept version. What that version cannot tell is kept: which event
// changed the facts, times that were filled in, and the last readable facts of a version that is malformed. An erasure
// alters the kept versions as it does the state, so nothing that it erased comes back.
// Throws StoreError if the base is damaged.
[[nodiscard]] State upgrade_base_state(const ReadSnapshot& snapshot, const Base& base);

}  // namespace poolbook
