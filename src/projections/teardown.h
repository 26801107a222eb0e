#pragma once

// A pool can go before its infrastructure pool does, whose group and finalizer are then still to be removed. So a pool
// that is gone is remembered for as long as that object lasts, and keeps those two actions.

#include <vector>

#include "projections/turn.h"

namespace poolbook {

// For a pool that is gone, before its facts are.
void start_teardown(const Pool& pool, Turn& turn);

// Runs the rules of the pool of that name that is gone. Returns false, and runs none, if there is no such pool or a
// living one has taken its place.
[[nodiscard]] bool follow_teardown(const std::string& name, Turn& turn);

// The names of a cluster's pools that are gone and remembered.
[[nodiscard]] std::vector<std::string> pools_in_teardown(const Scope& cluster);
// Those of the whole fleet whose infrastructure pool, and so whose group, has this name.
[[nodiscard]] std::vector<Unit> teardowns_concerned(const std::string& infrastructure_name, const State& state);

}  // namespace poolbook
