#pragma once

// Looks up in the store what the pure functions of steps.h and cause.h need. `with_cloud` adds the cloud's events.

#include "query/lives/cause.h"
#include "store/store.h"

namespace poolbook {

// Returns the life's steps, oldest first. Only the steps of the cloud have their actors.
[[nodiscard]] std::vector<LifeStep> read_steps(const ReadSnapshot& snapshot, const LifeTraces& life, bool with_cloud);

// `sign` is the first sign of the life's end.
[[nodiscard]] Circumstances read_circumstances(const ReadSnapshot& snapshot, const LifeTraces& life,
                                               const LifeStep& sign, bool with_cloud);

}  // namespace poolbook
