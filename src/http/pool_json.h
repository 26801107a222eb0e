#pragma once

#include "codec/json_writer.h"
#include "projections/node_refs.h"

namespace poolbook {

// The members `replicas` and `version`.
void write_pool_counts(JsonWriter& json, const Pool& pool, const PoolNodes& nodes);

}  // namespace poolbook
