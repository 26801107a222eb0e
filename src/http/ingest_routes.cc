#include "codec/heartbeats.h"
#include "codec/records.h"
#include "http/routes.h"
#include "ingest/files/import.h"
#include "model/limits.h"
#include "replica/replica.h"

namespace poolbook {
namespace {

Response post_events(const Call& call) {
  check_takes_writes(call);  // Before the body takes up memory.
  // It only spares parsing: what a body gives is the same, whoever sent what before.
  static Heartbeats heartbeats{64 * mebibyte};
  ReadOptions options{.at = call.time("at"),
                      .sender = call.caller.name,
                      .trusted = call.caller.is_admin,
                      .hold_bytes = call.request.hold_bytes,
                      .heartbeats = &heartbeats};
  if (const std::optional<std::string> cluster = call.text("cluster")) options.cluster = QualifiedName::parse(*cluster);
  const bool refuse_if_all_late = call.flag("refuseIfAllLate");

  Submission submission = read_body(call.request.read_body(), options);
  submission.refuse_if_all_late = refuse_if_all_late;
  return {.body = to_json(store_sent(call, std::move(submission))) + '\n'};
}

}  // namespace

void check_takes_writes(const Call& call) {
  const Replica* replica = call.service.replica;
  const std::optional<WriterHealth> health = call.service.writer_health();
  if (!health)
    throw HttpError(503, replica != nullptr ? replica->status().refusal() : "this process only reads the store");
  if (health->is_behind()) throw HttpError(429, "the writer is behind: send this again shortly");
}

Receipt store_sent(const Call& call, Submission submission) {
  check_submission(call.caller, submission);
  bound_building(submission, call.request.hold_bytes);
  const Service& service = call.service;
  return (service.intake != nullptr ? *service.intake : *service.writer).store(std::move(submission));
}

Handlers ingest_routes() { return {{"postEvents", post_events}}; }

}  // namespace poolbook
