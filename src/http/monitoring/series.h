#pragma once

#include "http/call.h"
#include "http/monitoring/exposition.h"

namespace poolbook {

// Both need the service's monitor.

// Adds the series of the pools, sources, findings and actions that the caller may see. Every replica has the same.
void add_fleet_series(const Call& call, Exposition& out);

// Adds the series of the store and the process. They are only for a caller who sees the whole fleet.
void add_service_series(const Call& call, Exposition& out);

}  // namespace poolbook
