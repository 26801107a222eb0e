#pragma once

#include "codec/json_writer.h"
#include "projections/clouds/infrastructure.h"

namespace poolbook {

// The members of a pool's `infrastructure`.
void write_infrastructure(JsonWriter& json, const Pool& pool, const Infrastructure& infrastructure);

}  // namespace poolbook
