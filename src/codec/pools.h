#pragma once

// Reads the objects that are pools, in each of their API versions. All of these throw Flaw.

#include "codec/json.h"
#include "model/facts.h"

namespace poolbook {

[[nodiscard]] Pool read_machine_pool(Json object, Meta meta);
[[nodiscard]] Pool read_deployment(Json object, Meta meta);
// Returns a MachineSet if it is a revision of a deployment, and else a Pool.
[[nodiscard]] Facts read_machine_set(Json object, Meta meta);
// Returns no facts for a control plane that makes no Machines, such as one that a cloud manages.
[[nodiscard]] Facts read_control_plane(Json object, Meta meta, const std::string& cluster);
[[nodiscard]] Pool read_node_pool(Json object, Meta meta, const ClusterId& cluster);

}  // namespace poolbook
