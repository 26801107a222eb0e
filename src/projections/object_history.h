#pragma once

#include "projections/turn.h"

namespace poolbook {

// Tell what changed between two versions of one object. `before` is null when it is new, `after` when it is gone.
void tell_changes(const Cluster* before, const Cluster* after, Turn& turn);
void tell_changes(const Pool* before, const Pool* after, Turn& turn);
void tell_changes(const Machine* before, const Machine* after, Turn& turn);
void tell_changes(const HealthCheck* before, const HealthCheck* after, Turn& turn);

}  // namespace poolbook
