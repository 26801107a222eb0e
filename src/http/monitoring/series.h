#pragma once

#include "http/call.h"
#include "http/monitoring/exposition.h"

namespace poolbook {

// Both need the service's monitor.

// Those of pools, sources, findings and actions, as far as the caller may see them. Every replica has the same.
void add_fleet_series(const Call& call, Exposition& out);

// Those of the store and the process. Only for a caller who sees all.
void add_service_series(const Call& call, Exposition& out);

}  // namespace poolbook
