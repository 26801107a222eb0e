#pragma once

#include <string>
#include <vector>

#include "query/replay.h"

namespace poolbook {

// Replays files through a temporary store. A bundle or an export is held against the actions that it holds. A plain
// recording holds none, and is held against those that its import gives.
[[nodiscard]] Replay replay_files(const std::vector<std::string>& paths, ReplayRequest request);

}  // namespace poolbook
