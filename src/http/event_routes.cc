#include <fmt/core.h>

#include <utility>

#include "codec/line.h"
#include "http/routes.h"
#include "model/errors.h"
#include "model/limits.h"
#include "service/event_query.h"
#include "store/keys.h"

namespace poolbook {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_page_bytes = 32 * mebibyte;
constexpr std::size_t stream_part_bytes = mebibyte / 4;
constexpr Duration follow_check = 200ms;
constexpr Duration follow_heartbeat = 15s;  // Keeps proxies from closing a quiet stream.

EventFilter filter_of(const Call& call) {
  return {.window = call.window(),
          .after = {call.number("after").value_or(0)},
          .types = parse_event_types(call.text("type").value_or("")),
          .pool = call.qualified("pool"),
          .cluster = call.qualified("cluster")};
}

// Sends what `format` makes of each event, gathered into parts.
void send_events(const StoreReading& reading, const EventFilter& filter, const Send& send,
                 std::string (*format)(const Event&)) {
  std::string part;
  for_each_event(reading, filter, false, [&](const Event& event) {
    part += format(event);
    if (part.size() >= stream_part_bytes) send(std::exchange(part, {}));
    return true;
  });
  send(part);
}

std::string as_server_sent_event(const Event& event) {
  return fmt::format("id: {}\ndata: {}\n\n", event.envelope.seq.value, line_of(event));
}

// Each consumer reads the store at its own pace, so a slow one holds up nobody.
void follow(const Store& store, const Request& request, EventFilter filter, const Send& send) {
  Timestamp last_heartbeat = wall_time();
  while (!request.is_abandoned()) {
    {
      const StoreReading reading = store.read();
      send_events(reading, filter, send, as_server_sent_event);
      if (reading.head().clock >= filter.window.to) return;
      filter.after = std::max(filter.after, reading.head().seq);
    }
    store.wait_for_more(filter.after, follow_check);
    if (wall_time() - last_heartbeat < follow_heartbeat) continue;
    send(":\n\n");
    last_heartbeat = wall_time();
  }
}

Response follow_events(const Call& call, EventFilter filter) {
  if (const std::string last = call.request.header("last-event-id"); !last.empty())
    filter.after = {parse_number(last, "Last-Event-ID")};
  return {.content_type = "text/event-stream",
          .headers = {{"Cache-Control", "no-store"}},
          .stream = [&store = call.service.store, &request = call.request, filter](const Send& send) {
            follow(store, request, filter, send);
          }};
}

Response list_events(const Call& call) {
  EventFilter filter = filter_of(call);
  if (call.flag("follow")) return follow_events(call, filter);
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
  return json_reply([&](JsonWriter& json) { write_next(json.member("items", RawJson{'[' + lines + ']'}), next); });
}

Response get_event(const Call& call) {
  const Sequence seq{parse_number(call.path.at("seq"), "seq")};
  if (seq == Sequence{}) throw NotFoundError("there is no event 0: the log starts at 1");
  return {.body = line_of(LogReader{call.reading}.event(moment_after(call.reading, seq).seq))};
}

Response export_events(const Call& call) {
  const std::string format = call.text("format").value_or("jsonl");
  if (format != "jsonl") throw InputError(fmt::format("'format' must be jsonl, not '{}'", format));
  check_pool_is_known(call.reading, call.qualified("pool"));  // An empty export would pass for a quiet pool.
  return {.content_type = "application/x-ndjson",
          .stream = [reading = call.reading, filter = filter_of(call)](const Send& send) {
            send_events(reading, filter, send, [](const Event& event) { return line_of(event) + '\n'; });
          }};
}

}  // namespace

Handlers event_routes() { return {{"listEvents", list_events}, {"getEvent", get_event}, {"export", export_events}}; }

}  // namespace poolbook
