#pragma once

// The two sides of a pool's infrastructure: what the provider's object asks for, and what the cloud has.
// Both throw Flaw.

#include "codec/json.h"
#include "model/facts.h"
#include "model/names.h"

namespace poolbook {

// Reads the infrastructure pool of any provider.
[[nodiscard]] InfraPool read_infra_pool(Json object, Meta meta);

// Reads an Auto Scaling group as the AWS CLI prints it.
[[nodiscard]] CloudGroup read_cloud_group(Json group, const ObjectId& id);

}  // namespace poolbook
