#include "stage.h"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "codec/json_writer.h"

namespace poolbook::world {
namespace {

std::string source_of(const Cluster& cluster, const Object& object) {
  return object.api_version.find("cluster.x-k8s.io") == std::string::npos ? cluster.source() : "management";
}

}  // namespace

std::string Stage::cloud_source() { return fmt::format("aws:{}:{}", account, region); }

void Stage::add_version(EventType type, const Cluster& cluster, const Object& object, std::string json) {
  const std::string source = source_of(cluster, object);
  if (gaps.contains(source) && one_in(12)) gaps.erase(source);
  lines.push_back({now, type, source, std::move(json), gaps.contains(source) ? Arrival::exported : Arrival::timed});
}

// Such a line has its moment to itself. Within one moment, a line that is sent again cannot be told from a second one.
void Stage::add_alone(EventType type, std::string source, std::string json) {
  now += std::chrono::seconds{2};
  lines.push_back({now - std::chrono::seconds{1}, type, std::move(source), std::move(json), Arrival::exported});
}

void Stage::describe_group(const Pool& pool) {
  if (pool.is_aws()) add_alone(EventType::cloud_state, cloud_source(), json_of(pool.group));
}

void Stage::audit(const Cluster& cluster, const Object& object, const std::string& user, std::string_view verb) {
  const std::size_t slash = object.api_version.find('/');
  const int code = one_in(15) ? 409 : 200;
  const char* query = one_in(15) ? "?dryRun=All" : "";
  const bool shows_response = one_in(2);
  const std::string entry = json_object([&](JsonWriter& json) {
    json.member("kind", "Event").member("apiVersion", "audit.k8s.io/v1").member("stage", "ResponseComplete");
    json.member("auditID", fmt::format("audit-{}", next_number())).member("verb", verb);
    json.member("requestURI", fmt::format("/apis/{}{}", object.name, query));
    json.object("user", [&] { json.member("username", user); });
    json.object("objectRef", [&] {
      json.member("resource", boost::algorithm::to_lower_copy(object.kind) + 's').member("name", object.name);
      if (slash != std::string::npos) json.member("apiGroup", object.api_version.substr(0, slash));
      if (object.kind != "Node") json.member("namespace", object.ns);
    });
    json.object("responseStatus", [&] { json.member("code", code); });
    if (shows_response) {
      json.member("responseObject", RawJson{fmt::format(R"({{"kind":"{}","metadata":{{"resourceVersion":"{}"}}}})",
                                                        object.kind, object.resource_version)});
    }
    json.member("requestReceivedTimestamp", now).member("stageTimestamp", now + std::chrono::milliseconds{10});
  });
  // An entry can come before the version that it explains.
  const bool is_early = lines.back().time == now && one_in(3);
  lines.insert(lines.end() - (is_early ? 1 : 0),
               {now, EventType::kubernetes_audit, source_of(cluster, object), entry, Arrival::exported});
}

void Stage::cloud_call(const std::string& user, std::string_view service, std::string_view name,
                       std::string_view parameters) {
  lines.push_back({now, EventType::cloud_event, cloud_source(),
                   fmt::format(R"({{"eventID":"call-{}","eventTime":"{}","eventSource":"{}.amazonaws.com",)"
                               R"("eventName":"{}","awsRegion":"{}","recipientAccountId":"{}","userIdentity":)"
                               R"({{"arn":"arn:aws:sts::1:assumed-role/{}"}},"requestParameters":{{{}}}}})",
                               next_number(), format_time(now), service, name, region, account, user, parameters),
                   Arrival::exported});
}

void Stage::cloud_notice(std::string_view service, std::string_view type, std::string_view detail) {
  const Timestamp time = now - std::chrono::seconds{pick({0, 0, 0, 200})};
  lines.push_back({time, EventType::cloud_event, cloud_source(),
                   fmt::format(R"({{"id":"notice-{}","source":"aws.{}","detail-type":"{}","account":"{}",)"
                               R"("region":"{}","time":"{}","detail":{{{}}}}})",
                               next_number(), service, type, account, region, format_time(time), detail),
                   Arrival::exported});
}

void Stage::tick() { add_alone(EventType::clock_tick, "poolbook", "{}"); }

void Stage::log_settings() {
  add_alone(EventType::settings_changed, "poolbook", json_object([&](JsonWriter& json) {
              json.member("rulesVersion", 2).object("set", [&] {
                for (const auto& [key, value] : settings) json.member(key, value);
              });
            }));
}

void Stage::set_covered(const std::string& source, bool covered) {
  if (covered) {
    gaps.erase(source);
    add_alone(EventType::coverage_started, source, R"({"via":"watch"})");
  } else {
    gaps.insert(source);
    add_alone(EventType::coverage_lost, source, R"({"via":"watch","reason":"unreachable"})");
  }
}

}  // namespace poolbook::world
