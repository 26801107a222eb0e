#pragma once

#include "projections/engine/rule_run.h"
#include "projections/health/health.h"

namespace poolbook {

// Judges the Machines of the run again. The state remembers which targets are unhealthy and whether the limit blocks
// remediation, and history gets an item when either changes.
void follow_health(const HealthCheck& check, Health& health, RuleRun& run);

// For a check that is gone: forgets its verdicts, and adds to history each Machine that it had found unhealthy.
void withdraw_verdicts(const HealthCheck& check, RuleContext& context);

// Throws std::logic_error unless the counts of `health` are those of a fresh look at every Machine.
void check_counts(const Health& health, const HealthCheck& check, const ClusterView& view);

}  // namespace poolbook
