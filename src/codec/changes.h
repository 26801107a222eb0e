#pragma once

#include "codec/json.h"
#include "model/change.h"

namespace poolbook {

// Returns what an event means to the rules. Ingest, rebuild and replay all learn it here, from the stored bytes alone.
// Throws InputError for data that could not have been logged.
[[nodiscard]] Change decode_change(const Envelope& envelope, Json data);
[[nodiscard]] Change decode_change(const Event& event);

}  // namespace poolbook
