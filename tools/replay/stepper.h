#pragma once

#include <optional>
#include <string>

#include "codec/json.h"

namespace poolbook {

// Goes through a replay's moments as the lines of standard input say, until `quit` or their end. It starts at the first
// moment, or at the first at which an action or a finding of the type `until` opens. The replay must hold its steps.
void step_through(Json replay, const std::optional<std::string>& until);

// For a terminal: the pools that the replay's last moment concerns, as they then stood.
[[nodiscard]] std::string last_pools_text(Json replay);

}  // namespace poolbook
