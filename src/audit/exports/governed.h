#pragma once

// Which objects the change register is about, and how their versions are found.

#include <functional>

#include "query/event_query.h"
#include "store/index/event_index.h"

namespace poolbook {

// The rules by which a change register is made. A bundle states the number, and is checked by the same rules, so
// whatever makes the same events give another register needs a new one.
enum class RegisterRules {
  first_release = 1,  // MachinePools, and only the size and the version of MachineDeployments and control planes.
  current = 2,
};

enum class Governed {
  nothing,
  machine_pool,
  infrastructure,
  deployment,
  machine_set,
  control_plane,
  node_pool,
  cluster,
  health_check,
  member,  // A Machine, a NodeClaim or a Node.
};

// Returns the role that an object has in the change register. Its namespace and its name do not matter.
[[nodiscard]] Governed governed_as(const ObjectId& id, RegisterRules rules = RegisterRules::current);

// Visits the versions that can have rows, oldest first, for as long as `visit` returns true. It reads the index only,
// and of a member only the versions that show it as deleting or gone, so heartbeats cost nothing.
//
// It does not heed the filter's `types`. With `pool` it lets through every infrastructure pool and member in that
// namespace, and with `cluster` every version there that names no cluster.
void for_each_governed_version(const ReadSnapshot& snapshot, const EventFilter& filter, RegisterRules rules,
                               const std::function<bool(const VersionEntry&)>& visit);

}  // namespace poolbook
