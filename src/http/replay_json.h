#pragma once

#include <string>

#include "query/replay.h"

namespace poolbook {

// The reply of `POST /v1/replays`, and the output of `poolbook-replay --output json`.
[[nodiscard]] std::string replay_json(const Replay& replay);

}  // namespace poolbook
