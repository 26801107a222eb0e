#include "http/routes.h"
#include "replica/replica.h"
#include "store/log/cache.h"

namespace poolbook {
namespace {

Response get_bucket(const Call& call) {
  const Replica* replica = call.service.replica;
  if (replica == nullptr) throw HttpError(404, "this server was not given --bucket");
  const ReplicaStatus status = replica->status();
  return json_reply([&](JsonWriter& json) {
    json.member("bucket", replica->bucket_url()).member("role", name_of(status.role));
    json.member_or_null("writer", status.writer_url).member("segment", cache_position(call.snapshot)->segment.number);
    json.member("firstSeq", call.snapshot.floor().seq.next()).member("lastSeq", call.snapshot.head().seq);
    json.member("lag", status.lag).member("reachable", status.is_reachable).member_or_null("fault", status.fault);
  });
}

}  // namespace

Handlers bucket_routes() { return {{"getBucket", get_bucket}}; }

}  // namespace poolbook
