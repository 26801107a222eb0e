#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "cloud/support.h"

namespace poolbook {
namespace {

using testing::ElementsAre;

const std::string compute = "/subscriptions/s1/resourceGroups/MC_Shop/providers/Microsoft.Compute";
const std::string scale_set = compute + "/virtualMachineScaleSets/web";

std::string grid_event(std::string_view resource, std::string_view operation) {
  return fmt::format(R"({{"id":"g-1","topic":"t","eventType":"Microsoft.Resources.ResourceDeleteSuccess",
      "eventTime":"2026-01-31T03:12:00.1234567Z","subject":"{0}",
      "data":{{"resourceUri":"{0}","operationName":"Microsoft.Compute/{1}","claims":{{"appid":"app-1"}}}}}})",
                     resource, operation);
}

std::string streamed(std::string_view operation, std::string_view properties) {
  return fmt::format(R"({{"records":[{{"time":"2026-01-31T03:12:00Z","resourceId":"{}","resultType":"Start",
      "operationName":"MICROSOFT.COMPUTE/VIRTUALMACHINESCALESETS/{}","category":"Administrative","properties":{},
      "identity":{{"claims":{{"appid":"portal",
        "http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn":"oncall@example.com"}}}}}}]}})",
                     boost::to_upper_copy(scale_set), operation, properties);
}

const std::string deletion =
    grid_event(scale_set + "/virtualMachines/3", "virtualMachineScaleSets/virtualMachines/delete");

TEST(Azure, AnInstanceIsNamedAsAProviderIdDoesInAnyCase) {
  const CloudEvent event = event_of("[" + deletion + "]");
  EXPECT_EQ(event.what, What::terminated);
  EXPECT_THAT(event.instances,
              ElementsAre(instance_key("azure://" + with(scale_set, "MC_Shop", "mc_shop") + "/virtualMachines/3")));
  EXPECT_EQ(event.group, "web");
  EXPECT_EQ(event.user, "app-1");
  EXPECT_TRUE(event_of(with(deletion, "Success", "Failure")).failed);
}

TEST(Azure, AMachineOfAFlexibleSetNamesNoGroup) {
  const std::string machine = compute + "/virtualMachines/web_1";
  const CloudEvent event = event_of(grid_event(machine + "/extensions/boot", "virtualMachines/extensions/delete"));
  EXPECT_EQ(event.what, What::other);
  EXPECT_THAT(event.instances, ElementsAre(instance_key("azure://" + machine)));
  EXPECT_EQ(event.group, "");
}

TEST(Azure, DeletingInstancesIsNotDeletingTheSet) {
  EXPECT_EQ(event_of(grid_event(scale_set, "virtualMachineScaleSets/delete")).what, What::group_deleted);
  const CloudEvent event = event_of(streamed("DELETE/ACTION", R"({"requestbody":"{\"instanceIds\":[\"4\"]}"})"));
  EXPECT_EQ(event.what, What::terminated);
  EXPECT_THAT(event.instances, ElementsAre(instance_key("azure://" + scale_set + "/virtualMachines/4")));
}

TEST(Azure, AWriteIsAResizeOnlyWhereItsBodySaysSo) {
  const CloudEvent event = event_of(streamed("WRITE", R"({"requestbody":"{\"sku\":{\"capacity\":5}}"})"));
  EXPECT_EQ(event.what, What::resized);
  EXPECT_EQ(event.desired_size, 5);
  EXPECT_EQ(event.group, "web");
  EXPECT_EQ(event.user, "oncall@example.com");
  EXPECT_EQ(event_of(streamed("WRITE", R"({"requestbody":"{\"sku\":"})")).what, What::group_updated);
}

TEST(Azure, AutoscaleNamesItsTargetInItsProperties) {
  const std::string properties =
      R"({"NewInstancesCount":"2","ResourceName":")" + with(scale_set, "web", "api") + R"("})";
  const CloudEvent event = event_of(with(streamed("SCALEDOWN/ACTION", properties), "Administrative", "Autoscale"));
  EXPECT_EQ(event.group, "api");
  EXPECT_EQ(event.desired_size, 2);
}

TEST(Azure, TheRestShapeIsRead) {
  const CloudEvent event = event_of(R"({"value":[{"eventDataId":"d-1","eventTimestamp":"2026-01-31T03:12:00Z",
      "caller":"oncall@example.com","status":{"value":"Failed"},
      "operationName":{"value":"Microsoft.Compute/virtualMachineScaleSets/write"},"resourceId":")" +
                                    scale_set + R"("}]})");
  EXPECT_EQ(event.what, What::group_updated);
  EXPECT_TRUE(event.failed);
  EXPECT_EQ(event.user, "oncall@example.com");
}

TEST(Azure, AnEventIsTheSameInBothSchemas) {
  const std::string cloudevent = with(
      with(with(deletion, R"("topic")", R"("specversion":"1.0","source")"), "eventType", "type"), "eventTime", "time");
  EXPECT_EQ(event_of(cloudevent).fingerprint, event_of(deletion).fingerprint);
  EXPECT_EQ(event_of(cloudevent).occurred_at, parse_time("2026-01-31T03:12:00.123456Z"));
}

TEST(Azure, OtherResourcesAreIgnored) { EXPECT_TRUE(is_ignored(grid_event(compute + "/disks/d", "disks/delete"))); }

}  // namespace
}  // namespace poolbook
