#pragma once

#include <string>

#include "codec/json.h"

namespace poolbook {

// A replay's result for a terminal: history and actions in the order of time, then how it compares with the record.
[[nodiscard]] std::string timeline_text(Json replay, bool is_what_if);

}  // namespace poolbook
