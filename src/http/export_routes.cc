#include "codec/line.h"
#include "http/routes.h"

namespace poolbook {
namespace {

Response export_events(const Call& call) {
  (void)call.one_of("format", {"jsonl"});
  check_pool_is_known(call.reading, call.qualified("pool"));  // An empty export would pass for a quiet pool.
  return {.content_type = "application/x-ndjson",
          .stream = [reading = call.reading, filter = call.event_filter()](const Send& send) {
            for_each_event(reading, filter, false, [&](const Event& event) {
              send(line_of(event) + '\n');
              return true;
            });
          }};
}

}  // namespace

Handlers export_routes() { return {{"export", export_events}}; }

}  // namespace poolbook
