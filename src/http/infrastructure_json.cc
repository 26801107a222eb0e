#include "http/infrastructure_json.h"

namespace poolbook {
namespace {

void write_mix(JsonWriter& json, const InstanceMix& mix) {
  json.member("overrides", mix.instance_types);
  if (!mix.distribution) return;
  json.object("instancesDistribution", [&] {
    json.member_or_null("onDemandAllocationStrategy", mix.distribution->on_demand_strategy);
    json.member_or_null("spotAllocationStrategy", mix.distribution->spot_strategy);
    json.member("onDemandBaseCapacity", mix.distribution->on_demand_base);
    json.member("onDemandPercentageAboveBaseCapacity", mix.distribution->on_demand_percentage);
  });
}

void write_drifted_value(JsonWriter& json, std::string_view field, std::optional<Count> size, const GroupShape& shape) {
  if (field == "desiredCapacity") json.value(size);
  if (field == "minSize") json.value(shape.min_size);
  if (field == "maxSize") json.value(shape.max_size);
  if (field == "capacityRebalance") json.value(shape.capacity_rebalance);
  if (field == "subnets") json.value(shape.subnets);
  if (field == "mixedInstancesPolicy")
    shape.mix ? json.object([&] { write_mix(json, *shape.mix); }) : json.value(std::nullopt);
}

void write_drift(JsonWriter& json, std::string_view field, const Pool& pool, const Infrastructure& infrastructure) {
  json.member("field", field);
  if (infrastructure.group == nullptr) {
    json.member("want", true).member("have", false);
    return;
  }
  write_drifted_value(json.key("want"), field, pool.replicas, infrastructure.object->shape);
  write_drifted_value(json.key("have"), field, infrastructure.group->desired_size, infrastructure.group->shape);
}

}  // namespace

void write_infrastructure(JsonWriter& json, const Pool& pool, const Infrastructure& infrastructure) {
  json.member_or_null("kind", pool.infrastructure_kind).member_or_null("name", pool.infrastructure_name);
  json.member("ready", infrastructure.object != nullptr ? std::optional{infrastructure.is_ready()} : std::nullopt);
  json.member_or_null("reason", infrastructure.gate);
  json.member_or_null("message", infrastructure.object != nullptr ? infrastructure.object->failure : "");
  if (!infrastructure.is_known()) {
    json.member("driftStatus", infrastructure.cloud == Infrastructure::Cloud::unsupported ? "unsupported" : "unknown");
    json.member("drift", std::nullopt);
    return;
  }
  json.member("driftStatus", "known").array("drift", [&] {
    for (const std::string_view field : infrastructure.drift)
      json.object([&] { write_drift(json, field, pool, infrastructure); });
  });
}

}  // namespace poolbook
