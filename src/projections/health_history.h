#pragma once

#include "projections/health.h"
#include "projections/turn.h"

namespace poolbook {

// Remembers which targets are unhealthy and whether the limit blocks remediation, and tells when either changes.
void follow_health(const HealthCheck& check, const Health& health, Turn& turn);

// For a check that is gone: tells of each Machine that it had found unhealthy.
void tell_verdicts_withdrawn(const HealthCheck& check, Turn& turn);

}  // namespace poolbook
