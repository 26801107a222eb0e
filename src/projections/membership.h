#pragma once

#include <optional>
#include <set>
#include <string>

#include "projections/turn.h"

namespace poolbook {

// Brings a pool's Members up to date with its provider IDs and their Nodes, and tells what changed. `changed` has the
// IDs whose Nodes or Machines have changed since the last call. It is unset if that is not known, or if the list has.
void follow_members(const Pool& pool, const std::optional<std::set<std::string>>& changed, Turn& turn);

}  // namespace poolbook
