#pragma once

// Whether a wait may trust what it sees. A gate that opens on an old view is worse than one that stays shut.

#include <optional>
#include <string>

#include "http/call.h"
#include "model/system.h"

namespace poolbook {

// Why the end of `snapshot` may not be the present of this cluster. With `must_be_live`, it
// is also a reason that nothing is following the cluster now.
[[nodiscard]] std::optional<std::string> why_not_current(const ReadSnapshot& snapshot, const ClusterId& cluster,
                                                         bool must_be_live);

// Waits until the store holds all that had been received when this was called. Returns false if that fails, or is not
// known by `deadline`.
[[nodiscard]] bool catch_up_with_writer(const Call& call, Instant deadline);

}  // namespace poolbook
