#pragma once

#include "projections/turn.h"

namespace poolbook {

// Brings a pool's Members up to date with its provider IDs and their Nodes, and tells what changed.
void follow_members(const Pool& pool, Turn& turn);

}  // namespace poolbook
