#pragma once

#include <string>
#include <string_view>

#include "codec/json.h"
#include "model/change.h"

namespace poolbook {

// Cloud groups are kept like objects, under this group and kind.
inline constexpr std::string_view auto_scaling_api_group = "autoscaling.amazonaws.com";
inline constexpr std::string_view auto_scaling_group_kind = "AutoScalingGroup";

[[nodiscard]] ObjectId cloud_group_id(std::string_view source, std::string_view name);

// Reads the data of a `cloud.state` event. Throws InputError if it names no group.
[[nodiscard]] Version decode_cloud_group(Json group, std::string_view source);

// Returns the data of the event that says that a group is gone.
[[nodiscard]] std::string gone_group_json(std::string_view name);

// Returns the source of the account and region that an ARN names. Both are empty if it is no ARN.
[[nodiscard]] std::string source_of_arn(std::string_view arn);

}  // namespace poolbook
