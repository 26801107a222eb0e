#pragma once

#include "model/state.h"

namespace poolbook {

// Converts the rule memory and the members of a base of format 1 to today's form. Any other state stays as it is. The
// state's journal is left empty.
void upgrade_rule_memory(State& state, Timestamp time);

}  // namespace poolbook
