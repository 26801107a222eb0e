#pragma once

#include <string>

#include "model/event.h"

namespace poolbook {

// Returns an event of any type as one OCSF 1.8 record, without a line end. It depends on nothing but the event, whose
// own line is its `unmapped`. docs/exports.md lists the classes.
[[nodiscard]] std::string ocsf_of(const Event& event);

}  // namespace poolbook
