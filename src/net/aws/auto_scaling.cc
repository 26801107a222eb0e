#include "net/aws/auto_scaling.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <set>

#include "codec/json_writer.h"

namespace poolbook::aws {
namespace {

constexpr std::size_t max_pages = 1000;  // Of 100 groups each.

// The XML has no types. A member that is not named here is text, or a list or a structure if it has children.
const std::set<std::string_view> number_members{"MinSize",
                                                "MaxSize",
                                                "DesiredCapacity",
                                                "PredictedCapacity",
                                                "DefaultCooldown",
                                                "HealthCheckGracePeriod",
                                                "MaxInstanceLifetime",
                                                "WarmPoolSize",
                                                "DefaultInstanceWarmup",
                                                "MaxGroupPreparedCapacity",
                                                "OnDemandBaseCapacity",
                                                "OnDemandPercentageAboveBaseCapacity",
                                                "SpotInstancePools",
                                                "MinHealthyPercentage",
                                                "MaxHealthyPercentage",
                                                "Min",
                                                "Max",
                                                "SpotMaxPricePercentageOverLowestPrice",
                                                "OnDemandMaxPricePercentageOverLowestPrice",
                                                "MaxSpotPriceAsPercentageOfOptimalOnDemandPrice"};
const std::set<std::string_view> boolean_members{"CapacityRebalance",       "NewInstancesProtectedFromScaleIn",
                                                 "ProtectedFromScaleIn",    "PropagateAtLaunch",
                                                 "RequireHibernateSupport", "ReuseOnScaleIn",
                                                 "ZonalShiftEnabled"};
const std::set<std::string_view> list_members{"AvailabilityZones",
                                              "AvailabilityZoneIds",
                                              "LoadBalancerNames",
                                              "TargetGroupARNs",
                                              "Instances",
                                              "SuspendedProcesses",
                                              "EnabledMetrics",
                                              "Tags",
                                              "TerminationPolicies",
                                              "TrafficSources",
                                              "Overrides",
                                              "CpuManufacturers",
                                              "ExcludedInstanceTypes",
                                              "AllowedInstanceTypes",
                                              "InstanceGenerations",
                                              "LocalStorageTypes",
                                              "AcceleratorTypes",
                                              "AcceleratorManufacturers",
                                              "AcceleratorNames",
                                              "CapacityReservationIds",
                                              "CapacityReservationResourceGroupArns"};
const std::set<std::string_view> structure_members{"LaunchTemplate",
                                                   "LaunchTemplateSpecification",
                                                   "MixedInstancesPolicy",
                                                   "InstancesDistribution",
                                                   "InstanceRequirements",
                                                   "WarmPoolConfiguration",
                                                   "InstanceReusePolicy",
                                                   "InstanceMaintenancePolicy",
                                                   "AvailabilityZoneDistribution",
                                                   "AvailabilityZoneImpairmentPolicy",
                                                   "CapacityReservationSpecification",
                                                   "CapacityReservationTarget"};

std::optional<double> number_in(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && *end == '\0' && std::isfinite(number) ? std::optional{number} : std::nullopt;
}

// Formats a time as the AWS CLI does.
std::string cli_time(Timestamp time) {
  std::string text = format_time(time);
  text.resize(text.ends_with(".000000Z") ? text.rfind('.') : text.size() - 1);
  return text + "+00:00";
}

void write_element(JsonWriter& json, const Xml& element) {
  const std::string& text = element.text;
  if (element["member"] || list_members.contains(element.name)) {
    json.array([&] {
      for (const Xml& item : element.children) write_element(json, item);
    });
  } else if (!element.children.empty() || structure_members.contains(element.name)) {
    json.object([&] {
      for (const Xml& member : element.children) write_element(json.key(member.name), member);
    });
  } else if (number_members.contains(element.name) && number_in(text)) {
    json.value(RawJson{fmt::format("{}", *number_in(text))});
  } else if (boolean_members.contains(element.name)) {
    json.value(text == "true");
  } else if (element.name == "CreatedTime" && parse_time(text)) {
    json.value(cli_time(*parse_time(text)));
  } else {
    json.value(text);
  }
}

}  // namespace

std::string as_cli_json(const Xml& element) {
  JsonWriter json;
  write_element(json, element);
  return json.take();
}

std::vector<std::string> describe_groups(Client& client) {
  std::vector<std::string> groups;
  std::string token;
  for (std::size_t page = 0; page < max_pages; ++page) {
    Parameters parameters{{"MaxRecords", "100"}};
    if (!token.empty()) parameters.emplace_back("NextToken", token);
    const Xml result = client.query(auto_scaling, "2011-01-01", "DescribeAutoScalingGroups", std::move(parameters));
    if (!result["AutoScalingGroups"]) throw Error("DescribeAutoScalingGroups: the reply has no list of groups");
    for (const Xml& group : result["AutoScalingGroups"].children) groups.push_back(as_cli_json(group));
    token = result["NextToken"].text;
    if (token.empty()) return groups;
  }
  throw Error(fmt::format("DescribeAutoScalingGroups: there are more than {} pages", max_pages));
}

}  // namespace poolbook::aws
