#pragma once

#include "projections/health.h"
#include "projections/turn.h"

namespace poolbook {

// Remembers which targets are unhealthy and whether the limit blocks remediation, and tells when either changes.
void follow_health(const HealthCheck& check, const Health& health, Turn& turn);

}  // namespace poolbook
