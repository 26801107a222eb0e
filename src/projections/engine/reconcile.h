#pragma once

#include "projections/engine/rule_run.h"

namespace poolbook {

// Runs those rules of one owner whose inputs are in `dirty`, or whose timers are due, and leaves their proposals in
// `context`. Returns false if the owner is gone, in which case only the timers of `state` are of any further use.
[[nodiscard]] bool reconcile(const ReconcileKey& key, DirtySet& dirty, OwnerState& state, RuleContext& context);

}  // namespace poolbook
