// The clouds' webhooks. Every sender retries a 429 or a 503, and Pub/Sub retries all but a 2xx, for days. So a
// passing fault gets one of the former, and a message that can never be read is kept and acknowledged.

#include "codec/records.h"
#include "http/routes.h"
#include "ingest/cloud/delivery.h"

namespace poolbook {
namespace {

Response take_cloud_delivery(const Call& call, std::string_view provider) {
  const Request& request = call.request;
  check_takes_writes(call);
  ReadOptions options{.sender = call.caller.name, .hold_bytes = request.hold_bytes};
  if (const std::optional<std::string> cluster = call.text("cluster")) options.cluster = QualifiedName::parse(*cluster);
  const std::string message = webhook_message(request.headers, request.read_body(), request.hold_bytes);
  if (const std::optional<std::string> code =
          provider == "azure" ? event_grid_validation_code(message) : std::nullopt) {
    return json_reply([&](JsonWriter& json) { json.member("validationResponse", *code); });
  }
  Submission submission;
  const std::string id = request.header("x-amz-sns-message-id") + request.header("x-goog-pubsub-message-id");
  const std::vector<std::string> reasons =
      read_delivery({.provider = provider, .id = id, .body = message}, options, submission);
  const std::string receipt = to_json(store_sent(call, std::move(submission)));
  return json_reply([&](JsonWriter& json) {
    json.value(RawJson{std::string_view{receipt}.substr(1, receipt.size() - 2)});
    if (!reasons.empty()) json.member("unreadable", reasons);
  });
}

// The handshake of CloudEvents' webhook specification. Its callback URL is never needed, and never fetched.
Response allow_cloudevents(const Call& call) {
  Response response{.content_type = "text/plain", .headers = {{"Allow", "POST, OPTIONS"}}};
  if (const std::string origin = call.request.header("webhook-request-origin"); !origin.empty()) {
    response.headers.emplace_back("WebHook-Allowed-Origin", origin);
    response.headers.emplace_back("WebHook-Allowed-Rate", "*");
  }
  return response;
}

}  // namespace

Handlers cloud_routes() {
  return {{"postAws", [](const Call& call) { return take_cloud_delivery(call, "aws"); }},
          {"postGcp", [](const Call& call) { return take_cloud_delivery(call, "gcp"); }},
          {"postAzure", [](const Call& call) { return take_cloud_delivery(call, "azure"); }},
          {"postCloudEvents", [](const Call& call) { return take_cloud_delivery(call, "cloudevents"); }},
          {"allowAzure", allow_cloudevents},
          {"allowCloudEvents", allow_cloudevents}};
}

}  // namespace poolbook
