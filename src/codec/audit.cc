#include "codec/audit.h"

#include <algorithm>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <ranges>

#include "codec/inputs.h"
#include "codec/json_writer.h"
#include "model/digest.h"
#include "model/names.h"

namespace poolbook {
namespace {

constexpr std::int64_t http_created = 201;

void read_request_uri(std::string_view uri, AuditEntry& entry) {
  const auto url = boost::urls::parse_origin_form(uri);
  // The API server lets characters pass that no URL may hold. A dry run must not be missed for that.
  if (!url) entry.dry_run = uri.find("dryRun=") != std::string_view::npos;
  if (!url) return;
  for (const auto& parameter : url->params(boost::urls::encoding_opts{true})) {
    if (parameter.key == "dryRun") entry.dry_run = true;
    if (parameter.key == "fieldManager" && !parameter.value.empty()) entry.manager = parameter.value;
  }
}

AuditEntry read_audit_event(Json event) {
  const Json ref = event["objectRef"];
  const std::string_view agent = event["userAgent"].text();
  const std::string_view stage = event["stage"].text();
  const std::int64_t code = event["responseStatus"]["code"].integer().value_or(0);
  const Json received = event["requestReceivedTimestamp"].or_else(event["timestamp"]).or_else(event["stageTimestamp"]);
  AuditEntry entry{
      .id = event["auditID"].string(),
      .verb = event["verb"].string(),
      .target = {.resource = ref["resource"].string(), .ns = ref["namespace"].string(), .name = ref["name"].string()},
      .group = ref["apiGroup"].string(),
      .api_version = ref["apiVersion"].string(),
      .subresource = ref["subresource"].string(),
      .uid = event["responseStatus"]["details"]["uid"].or_else(ref["uid"]).string(),
      .user = event["user"]["username"].string(),
      .impersonated = event["impersonatedUser"]["username"].string(),
      .manager = std::string{agent.substr(0, agent.find('/'))},
      .sent_version = ref["resourceVersion"].string(),
      .ended = stage != "RequestReceived" && stage != "ResponseStarted",
      .succeeded = code / 100 == 2 && stage != "Panic",
      .created = code == http_created,
      .received_at = received.time().value_or(Timestamp{})};
  entry.completed_at = std::max(entry.received_at, event["stageTimestamp"].time().value_or(Timestamp{}));
  read_request_uri(event["requestURI"].text(), entry);
  return entry;
}

// `<group or core>/<version>[/namespaces/<namespace>]/<resource>[/<name>[/<subresource>]]`
void read_resource_name(std::string_view path, AuditEntry& entry) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(path, '/')) parts.emplace_back(part.begin(), part.end());
  const bool namespaced = parts.size() > 4 && parts[2] == "namespaces";
  const std::size_t resource = namespaced ? 4 : 2;
  parts.resize(resource + 3);
  entry.group = parts[0] == "core" ? "" : parts[0];
  entry.api_version = parts[1];
  entry.target = {.resource = parts[resource], .ns = namespaced ? parts[3] : "", .name = parts[resource + 1]};
  entry.subresource = parts[resource + 2];
}

AuditEntry read_gke_entry(Json log_entry) {
  const Json payload = log_entry["protoPayload"];
  const Json operation = log_entry["operation"];
  const std::string_view method = payload["methodName"].text();
  const Timestamp time = log_entry["timestamp"].time().value_or(Timestamp{});
  AuditEntry entry{.id = log_entry["insertId"].string(),
                   .verb = std::string{method.substr(method.rfind('.') + 1)},
                   .user = payload["authenticationInfo"]["principalEmail"].string(),
                   .ended = !operation["first"].is_true() || operation["last"].is_true(),
                   .succeeded = payload["status"]["code"].integer().value_or(0) == 0,  // A gRPC code.
                   .received_at = time,
                   .completed_at = time};
  read_resource_name(payload["resourceName"].text(), entry);
  if (entry.verb == "update") entry.sent_version = payload["request"]["metadata"]["resourceVersion"].text();
  return entry;
}

bool is_secret(Json body) {
  const std::string_view kind = body["kind"].text();
  return kind.starts_with("Secret") || kind.starts_with("Token");
}

void read_bodies(Json request, Json response, AuditEntry& entry) {
  entry.shows_request = static_cast<bool>(request);
  entry.holds_secret = is_secret(request) || is_secret(response);
  if (entry.deletes() && !request["dryRun"].items().empty()) entry.dry_run = true;
  if (response["kind"].text() == "Status" || entry.verb == "deletecollection") return;
  const Json metadata = response["metadata"];
  entry.returned_version = metadata["resourceVersion"].text();
  if (metadata["uid"]) entry.uid = metadata["uid"].text();
  if (entry.target.name.empty()) entry.target.name = metadata["name"].text();
}

}  // namespace

Json audit_request(Json entry) { return entry["requestObject"].or_else(entry["protoPayload"]["request"]); }

Json audit_response(Json entry) { return entry["responseObject"].or_else(entry["protoPayload"]["response"]); }

AuditEntry decode_audit(Json entry, std::string_view source) {
  AuditEntry decoded = entry["protoPayload"] ? read_gke_entry(entry) : read_audit_event(entry);
  read_bodies(audit_request(entry), audit_response(entry), decoded);
  decoded.target.source = source;
  decoded.created = decoded.succeeded && (decoded.created || decoded.verb == "create");
  if (decoded.verb.empty() && !decoded.shows_request && !audit_response(entry)) {
    decoded.unreadable = entry["unreadable"].text();
  }
  return decoded;
}

bool is_recorded_entry(const AuditEntry& entry) {
  if (!entry.unreadable.empty()) return true;
  const std::string& resource = entry.target.resource;
  const bool is_of_nodes = entry.group == karpenter_group ? resource == "nodepools" || resource == "nodeclaims"
                                                          : entry.group.empty() && resource == "nodes";
  const bool is_watched = entry.target.source == management_source ? is_recorded_kind(entry.group, {}) : is_of_nodes;
  const bool is_of_object = entry.subresource.empty() || entry.subresource == "status" || entry.subresource == "scale";
  return entry.ended && entry.writes() && is_watched && is_of_object && !entry.holds_secret;
}

std::string unreadable_audit_json(std::string_view message, std::string_view reason) {
  return json_object([&](JsonWriter& json) {
    json.member("unreadable", reason).member("bytes", message.size());
    json.member("sha256", to_hex(bytes_of(sha256(message))));
  });
}

std::string audit_content(std::string_view entry) {
  std::string content;
  for (const auto& [key, value] : raw_members(entry)) {
    if (key != "kind" && key != "apiVersion") content.append(key).append(value);
  }
  return content;
}

}  // namespace poolbook
