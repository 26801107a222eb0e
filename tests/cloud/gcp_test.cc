#include <fmt/core.h>

#include "cloud/support.h"
#include "model/base64.h"

namespace poolbook {
namespace {

using testing::ElementsAre;

std::string log_entry(std::string_view method, std::string_view resource, std::string_view more = {}) {
  return fmt::format(R"({{"insertId":"x1","timestamp":"2026-01-31T03:12:00.123456789Z",
      "resource":{{"labels":{{"project_id":"shop"}}}},
      "protoPayload":{{"@type":"type.googleapis.com/google.cloud.audit.AuditLog","serviceName":"compute.googleapis.com",
        "methodName":"{}","resourceName":"projects/4711/zones/europe-west1-b/{}",
        "authenticationInfo":{{"principalEmail":"oncall@example.com"}}{}}}}})",
                     method, resource, more);
}

const std::string preemption =
    log_entry("compute.instances.preempted", "instances/web-x7", R"(,"status":{"message":"Preempted."})");

TEST(Gcp, AnInstanceIsNamedByItsProjectsIdAsAProviderIdDoes) {
  const CloudEvent event = event_of(preemption);
  EXPECT_EQ(event.what, What::spot_reclaim);
  EXPECT_FALSE(event.failed);
  EXPECT_THAT(event.instances, ElementsAre(instance_key("gce://shop/europe-west1-b/web-x7")));
  EXPECT_EQ(event.user, "oncall@example.com");
  EXPECT_EQ(event.occurred_at, parse_time("2026-01-31T03:12:00.123456Z"));
}

TEST(Gcp, AStatusCodeIsAFailure) {
  const CloudEvent event =
      event_of(log_entry("beta.compute.instances.insert", "instances/a", R"(,"status":{"code":8})"));
  EXPECT_EQ(event.what, What::launched);
  EXPECT_TRUE(event.failed);
}

TEST(Gcp, AGroupsSizeCanBeTextOrANumber) {
  for (const std::string size : {"3", R"("3")"}) {
    const CloudEvent event = event_of(log_entry("v1.compute.regionInstanceGroupManagers.resize",
                                                "instanceGroupManagers/web", R"(,"request":{"size":)" + size + "}"));
    EXPECT_EQ(event.what, What::resized);
    EXPECT_EQ(event.group, "web");
    EXPECT_EQ(event.desired_size, 3);
  }
}

TEST(Gcp, AGroupDeletesInstancesByTheirUrls) {
  const CloudEvent event =
      event_of(log_entry("v1.compute.instanceGroupManagers.deleteInstances", "instanceGroupManagers/web",
                         R"(,"request":{"instances":["zones/europe-west1-c/instances/web-1"]})"));
  EXPECT_EQ(event.what, What::terminated);
  EXPECT_THAT(event.instances, ElementsAre(instance_key("gce://shop/europe-west1-c/web-1")));
}

TEST(Gcp, ANodePoolsUpdateStartsAndEnds) {
  const std::string update = log_entry("google.container.v1.ClusterManager.UpdateNodePool", "clusters/c/nodePools/web");
  EXPECT_EQ(event_of(with(update, "{", R"({"operation":{"first":true},)")).what, What::refresh_started);
  EXPECT_EQ(event_of(with(update, "{", R"({"operation":{"last":true},)")).what, What::refresh_ended);
}

TEST(Gcp, ReadsAndOtherResourcesAreIgnored) {
  EXPECT_TRUE(is_ignored(log_entry("v1.compute.instances.get", "instances/a")));
  EXPECT_TRUE(is_ignored(log_entry("v1.compute.disks.insert", "disks/a")));
  EXPECT_TRUE(is_ignored(with(preemption, "compute.googleapis", "redis.googleapis")));
  EXPECT_TRUE(is_ignored(R"({"logName":"projects/shop/logs/stdout","textPayload":"hello"})"));
}

TEST(Gcp, AnEntryIsOneEventByEveryRoute) {
  const std::string push = R"({"subscription":"s","message":{"data":")" + to_base64(preemption) + R"("}})";
  const std::string cloudevent = R"({"specversion":"1.0","id":"1","source":"s","type":"t","data":)";
  const std::string from_eventarc =
      with(preemption, R"("@type":"type.googleapis.com/google.cloud.audit.AuditLog")", R"("serviceData":{})");
  for (const std::string& route :
       {push, cloudevent + from_eventarc + "}", cloudevent + push + "}", R"({"entries":[)" + preemption + "]}"}) {
    EXPECT_EQ(event_of(route).fingerprint, event_of(preemption).fingerprint) << route;
  }
  EXPECT_NE(event_of(with(preemption, "web-x7", "web-x8")).fingerprint, event_of(preemption).fingerprint);
}

TEST(Gcp, AnUndatedEntryTakesTheGivenTimeAndStaysTheSameEvent) {
  const std::string undated = with(preemption, "timestamp", "other");
  const CloudEvent event = events_of(read_body(undated, {.at = parse_time("2026-02-01T00:00:00Z")})).at(0);
  EXPECT_EQ(event.occurred_at, parse_time("2026-02-01T00:00:00Z"));
  EXPECT_EQ(event.fingerprint, event_of(undated).fingerprint);
}

}  // namespace
}  // namespace poolbook
