#pragma once

#include <string>

#include "model/state.h"

namespace poolbook {

// The part of the state that a pool's state is told from: the Pool, its Cluster, its Nodes, its infrastructure and the
// coverage of their sources, with only what resolve_nodes, assess_infrastructure and a list of the Nodes need. It is
// far less to read than the scopes that hold them. The cluster's scope comes first.
//
// Empty where those have to be read whole: if there is no such pool, its Nodes are not being followed, it names a group
// of another namespace, or it is so large that writing its sheet at every change would cost more than it saves.
[[nodiscard]] Sheet sheet_of(const Unit& pool, const State& state);

// False for an event that no sheet holds anything of.
[[nodiscard]] bool may_change_sheets(const Change& change);

[[nodiscard]] State state_of(Sheet sheet);

}  // namespace poolbook
