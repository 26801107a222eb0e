#pragma once

// Tells a value that was filled in from one that a client asked for. Pure.

#include "audit/exports/value_differences.h"

namespace poolbook {

// Returns whether a field that was unset seems to have been filled in by the API server, a webhook or the object's own
// controller. `object` is the version that shows the difference. This goes by managedFields, which a client can
// influence, so the audit log overrules it.
[[nodiscard]] bool looks_like_default(const ValueDifference& difference, Json object);

}  // namespace poolbook
