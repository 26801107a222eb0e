#include "codec/cloud_groups.h"

#include <array>

#include "codec/fields.h"
#include "codec/infrastructure.h"
#include "codec/json_writer.h"
#include "model/errors.h"

namespace poolbook {

ObjectId cloud_group_id(std::string_view source, std::string_view name) {
  return {.source = std::string{source},
          .group = std::string{auto_scaling_api_group},
          .kind = std::string{auto_scaling_group_kind},
          .name = std::string{name}};
}

Version decode_cloud_group(Json group, std::string_view source) {
  const std::string name = group["AutoScalingGroupName"].string();
  if (name.empty() || name.find('\0') != std::string::npos) throw InputError("a group has no AutoScalingGroupName");
  Version version{.id = cloud_group_id(source, name), .deleted = group["gone"].is_true()};
  try {
    if (!version.deleted) version.facts = read_cloud_group(group, version.id);
  } catch (const Flaw& flaw) {
    version.flaw = flaw.what();
  }
  return version;
}

std::string gone_group_json(std::string_view name) {
  return json_object([&](JsonWriter& json) { json.member("AutoScalingGroupName", name).member("gone", true); });
}

std::string source_of_arn(std::string_view arn) {
  std::array<std::string_view, 5> parts;  // arn:partition:service:region:account:resource
  for (std::string_view& part : parts) {
    const std::size_t colon = arn.find(':');
    if (colon == std::string_view::npos) return aws_source("", "");
    part = arn.substr(0, colon);
    arn.remove_prefix(colon + 1);
  }
  return parts[0] == "arn" ? aws_source(parts[4], parts[3]) : aws_source("", "");
}

}  // namespace poolbook
