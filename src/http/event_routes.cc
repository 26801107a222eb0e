#include <fmt/core.h>

#include "audit/exports/stream.h"
#include "codec/line.h"
#include "codec/records.h"
#include "http/routes.h"
#include "http/window_json.h"
#include "model/errors.h"
#include "model/limits.h"
#include "query/attribution.h"
#include "query/event_account.h"
#include "query/event_query.h"
#include "store/keys.h"

namespace poolbook {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_page_bytes = 32 * mebibyte;
constexpr Duration follow_heartbeat = 15s;  // Keeps proxies from closing a quiet stream.

std::string as_server_sent_event(const Event& event) {
  return fmt::format("id: {}\ndata: {}\n\n", event.envelope.seq.value, line_of(event));
}

// A client of server-sent events comes back by itself, so it need not learn why they ended.
void follow(const Store& store, const Request& request, const EventFilter& filter, const Send& send) {
  Timestamp last_heartbeat = wall_time();
  (void)follow_records(store, filter, each_event_as(as_server_sent_event), send, [&] {
    if (wall_time() - last_heartbeat >= follow_heartbeat) {
      send(":\n\n");
      last_heartbeat = wall_time();
    }
    return !request.is_abandoned();
  });
}

Response follow_events(const Call& call, EventFilter filter) {
  if (const std::string last = call.request.header("last-event-id"); !last.empty())
    filter.after = call.resumed_after(parse_number(last, "Last-Event-ID"));
  // Refuses while there is still a status to refuse with. Its own reading, since no time limit holds for a stream.
  (void)stretch_of(call.service.store.read(), filter);
  return {.content_type = "text/event-stream",
          .headers = {{"Cache-Control", "no-store"}},
          .stream = [&store = call.service.store, &request = call.request, filter](const Send& send) {
            follow(store, request, filter, send);
          }};
}

Response list_events(const Call& call) {
  EventFilter filter = call.event_filter();
  if (call.flag("follow")) return follow_events(call, filter);
  const WindowCoverage coverage = coverage_of(call.reading, filter);
  const PageRequest request = call.page();
  if (request.start && request.descending) filter.until = sequence_in(*request.start);
  if (request.start && !request.descending)
    filter.after = std::max(filter.after, Sequence{number_in(*request.start) - 1});

  std::string lines;
  std::size_t count = 0;
  std::optional<std::string> next;
  for_each_event(call.reading, filter, request.descending, [&](const Event& event) {
    if (count == request.limit || lines.size() > max_page_bytes) {
      next = Key{}.add(event.envelope.seq).string();
      return false;
    }
    lines += (count++ == 0 ? "" : ",") + line_of(event);
    return true;
  });
  return json_reply([&](JsonWriter& json) {
    write_next(json.member("items", RawJson{'[' + lines + ']'}), next);
    write_coverage(json, coverage);
  });
}

Event event_in_path(const Call& call) {
  const Sequence seq{parse_number(call.path.at("seq"), "seq")};
  if (seq == Sequence{}) throw NotFoundError("there is no event 0: the log starts at 1");
  // The base keeps some of those under the floor.
  Event event =
      LogReader{call.reading}.event(seq <= call.reading.floor().seq ? seq : moment_after(call.reading, seq).seq);
  if (!call.visible.includes(event.envelope.ns))
    throw HttpError(403, fmt::format("event {} is outside the namespaces of '{}'", seq.value, call.caller.name));
  return event;
}

Response get_event(const Call& call) { return {.body = line_of(event_in_path(call))}; }

Response diff_event(const Call& call) {
  const Event event = event_in_path(call);
  const Envelope& envelope = event.envelope;
  const std::optional<VersionDiff> diff = diff_of_version(call.reading, event);
  if (!diff) {
    throw InputError(
        fmt::format("event {} is of the type {}: only a version of an object or of a cloud group has a diff",
                    envelope.seq.value, envelope.type_name()));
  }
  return json_reply([&](JsonWriter& json) {
    json.member("seq", envelope.seq).member("previousSeq", diff->previous).member("time", envelope.time);
    json.member("type", envelope.type_name()).member("subject", diff->subject);
    json.member("actor", Attribution{call.reading}.actor_of(envelope.seq));
    json.array("changes", [&] {
      for (const FieldChange& change : diff->changes) {
        json.object([&] {
          json.member("path", change.field)
              .member("old", RawJson{change.old_json})
              .member("new", RawJson{change.new_json});
        });
      }
    });
  });
}

}  // namespace

Handlers event_routes() { return {{"listEvents", list_events}, {"getEvent", get_event}, {"diffEvent", diff_event}}; }

}  // namespace poolbook
