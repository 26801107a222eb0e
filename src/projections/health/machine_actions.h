#pragma once

#include <span>

#include "projections/engine/action_rule.h"

namespace poolbook {

// The actions that a MachineHealthCheck calls for, in the order in which their rules run.
[[nodiscard]] std::span<const ActionRule<CheckSituation>> check_action_rules();

}  // namespace poolbook
