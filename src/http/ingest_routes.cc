#include "codec/records.h"
#include "http/routes.h"
#include "ingest/files/import.h"
#include "service/writer.h"

namespace poolbook {
namespace {

Response post_events(const Call& call) {
  Writer& writer = ready_writer(call);
  // Without access control, whoever can reach the server runs it.
  ReadOptions options{.at = call.time("at"), .trusted = true};
  if (const std::optional<std::string> cluster = call.text("cluster")) options.cluster = QualifiedName::parse(*cluster);
  const bool refuse_if_all_late = call.flag("refuseIfAllLate");

  Submission submission = read_body(call.request.read_body(), options);
  submission.refuse_if_all_late = refuse_if_all_late;
  return {.body = to_json(writer.store(std::move(submission))) + '\n'};
}

}  // namespace

Writer& ready_writer(const Call& call) {
  Writer* writer = call.service.writer;
  if (writer == nullptr) throw HttpError(503, "this process only reads the store");
  if (writer->is_behind()) throw HttpError(429, "the writer is behind: send this again shortly");
  return *writer;
}

Handlers ingest_routes() { return {{"postEvents", post_events}}; }

}  // namespace poolbook
