// The routes that store what senders post: files, audit webhooks and the clouds' webhooks.

#include "codec/records.h"
#include "http/pending_commit.h"
#include "http/routes.h"
#include "ingest/audit/formats.h"
#include "ingest/cloud/delivery.h"
#include "ingest/files/import.h"
#include "replica/replica.h"

namespace poolbook {
namespace {

Response receipt_reply(const Receipt& receipt) { return {.body = to_json(receipt) + '\n'}; }

// Stores what the caller has sent, redacted. Throws HttpError if any of it is outside the caller's namespaces. No
// thread waits for the commit, so any number of requests can share one.
Response store_sent(const Call& call, Submission submission,
                    std::function<Response(const Receipt&)> reply = receipt_reply) {
  check_submission(call.caller, submission);
  bound_building(submission, call.request.hold_bytes);
  const auto pending = PendingCommit::submit(*call.service.intake, std::move(submission));
  const auto resume = [pending, reply = std::move(reply)] {
    if (const auto* failure = std::get_if<std::exception_ptr>(&pending->outcome)) std::rethrow_exception(*failure);
    return reply(std::get<Receipt>(pending->outcome));
  };
  // The writer uses the request until it is done.
  const Pause pause{.until = Instant::max(), .wakeup = pending->done, .outlasts_client = true};
  return {.next_step = NextStep{.kind = WorkKind::none, .pause = pause, .resume = resume}};
}

ReadOptions read_options(const Call& call, const std::optional<std::string>& cluster) {
  ReadOptions options{.sender = call.caller.name, .hold_bytes = call.request.hold_bytes};
  if (cluster) options.cluster = QualifiedName::parse(*cluster);
  return options;
}

Response post_events(const Call& call) {
  ReadOptions options = read_options(call, call.text("cluster"));
  options.at = call.time("at");
  options.trusted = call.caller.is_admin;
  options.heartbeats = call.service.heartbeats;
  const bool refuse_if_all_late = call.flag("refuseIfAllLate");

  Submission submission = read_body(call.request.read_body(), options);
  submission.refuse_if_all_late = refuse_if_all_late;
  return store_sent(call, std::move(submission));
}

Response take_audit(const Call& call, const ReadOptions& options) {
  return store_sent(call, read_audit_delivery(call.request.read_body(), options));
}

// Every cloud retries a 429 or a 503, and Pub/Sub retries all but a 2xx, for days. So a passing fault gets one of the
// former, and a message that can never be read is kept and acknowledged.
Response take_cloud_delivery(const Call& call, std::string_view provider) {
  const Request& request = call.request;
  const ReadOptions options = read_options(call, call.text("cluster"));
  const std::string message = webhook_message(request.headers, request.read_body(), request.hold_bytes);
  if (const std::optional<std::string> code =
          provider == "azure" ? event_grid_validation_code(message) : std::nullopt) {
    return json_reply([&](JsonWriter& json) { json.member("validationResponse", *code); });
  }
  Submission submission;
  const std::string id = request.header("x-amz-sns-message-id") + request.header("x-goog-pubsub-message-id");
  const std::vector<std::string> reasons =
      read_delivery({.provider = provider, .id = id, .body = message}, options, submission);
  return store_sent(call, std::move(submission), [reasons](const Receipt& stored) {
    const std::string receipt = to_json(stored);
    return json_reply([&](JsonWriter& json) {
      json.value(RawJson{std::string_view{receipt}.substr(1, receipt.size() - 2)});
      if (!reasons.empty()) json.member("unreadable", reasons);
    });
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

void check_takes_writes(const Service& service) {
  const Replica* replica = service.replica;
  const std::optional<WriterHealth> health = service.writer_health();
  if (!health)
    throw HttpError(503, replica != nullptr ? replica->status().refusal() : "this process only reads the store");
  if (health->is_behind()) throw HttpError(429, "the writer is behind: send this again shortly");
}

Handlers ingest_routes() {
  return {
      {"postEvents", post_events},
      {"postAudit", [](const Call& call) { return take_audit(call, read_options(call, {})); }},
      {"postWorkloadAudit", [](const Call& call) { return take_audit(call, read_options(call, call.name().text())); }},
      {"postAws", [](const Call& call) { return take_cloud_delivery(call, "aws"); }},
      {"postGcp", [](const Call& call) { return take_cloud_delivery(call, "gcp"); }},
      {"postAzure", [](const Call& call) { return take_cloud_delivery(call, "azure"); }},
      {"postCloudEvents", [](const Call& call) { return take_cloud_delivery(call, "cloudevents"); }},
      {"allowAzure", allow_cloudevents},
      {"allowCloudEvents", allow_cloudevents}};
}

}  // namespace poolbook
