#include "codec/records.h"
#include "http/routes.h"
#include "ingest/audit/formats.h"

namespace poolbook {
namespace {

Response take_audit(const Call& call, ReadOptions options) {
  check_takes_writes(call);
  options.sender = call.caller.name;
  options.hold_bytes = call.request.hold_bytes;
  return {.body = to_json(store_sent(call, read_audit_delivery(call.request.read_body(), options))) + '\n'};
}

Response post_audit(const Call& call) { return take_audit(call, {}); }

Response post_workload_audit(const Call& call) {
  return take_audit(call, {.cluster = QualifiedName::parse(call.name().text())});
}

}  // namespace

Handlers audit_routes() { return {{"postAudit", post_audit}, {"postWorkloadAudit", post_workload_audit}}; }

}  // namespace poolbook
