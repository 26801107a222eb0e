#pragma once

// Reads the objects that stand for one machine. Both functions throw Flaw.

#include "codec/json.h"
#include "model/facts.h"

namespace poolbook {

[[nodiscard]] Machine read_machine(Json object, Meta meta);
[[nodiscard]] Machine read_node_claim(Json object, Meta meta, const ClusterId& cluster);

}  // namespace poolbook
