#pragma once

#include "codec/json_writer.h"
#include "query/pools.h"

namespace poolbook {

// Writes the members `replicas` and `version`.
void write_pool_counts(JsonWriter& json, const IndexedPool& pool);

}  // namespace poolbook
