#pragma once

#include "projections/engine/rule_context.h"

namespace poolbook {

// Makes the change that an event brings to the state, adds its history, and queues the owners whose rules depend on it.
// It runs no rule. It sets `opened_by` in an action or a finding.
void apply_event(const Envelope& envelope, Change& change, World& world);

}  // namespace poolbook
