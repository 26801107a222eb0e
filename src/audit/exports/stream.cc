#include "audit/exports/stream.h"

#include <algorithm>
#include <utility>

#include "model/limits.h"
#include "store/index/event_index.h"

namespace poolbook {
namespace {

constexpr std::size_t stream_part_bytes = mebibyte / 4;
constexpr std::chrono::seconds snapshot_lifetime{30};
constexpr std::chrono::milliseconds follow_check{200};

}  // namespace

RecordSource each_event_as(std::string (*format)(const Event&)) {
  return [format](const ReadSnapshot& snapshot, const EventFilter& filter, const TakeRecord& take) {
    for_each_event(snapshot, filter, false,
                   [&](const Event& event) { return take(event.envelope.seq, format(event)); });
  };
}

Sequence reach_of(const ReadSnapshot& snapshot, const EventFilter& filter) {
  return std::min(filter.until, last_event_before(snapshot, filter.window.to));
}

// A snapshot for each part would be simpler, but each would have to unpack every object from its last whole copy.
void send_records(const Store& store, EventFilter filter, const RecordSource& source, const TextSink& sink) {
  std::string part;
  for (bool is_cut_short = true; std::exchange(is_cut_short, false);) {
    const ReadSnapshot snapshot = store.read();
    const auto expiry = std::chrono::steady_clock::now() + snapshot_lifetime;
    filter.until = reach_of(snapshot, filter);
    source(snapshot, EventFilter{filter}, [&](Sequence seq, std::string_view text) {
      filter.after = seq;
      part += text;
      if (part.size() < stream_part_bytes) return true;
      sink(std::exchange(part, {}));
      is_cut_short = std::chrono::steady_clock::now() >= expiry;
      return !is_cut_short;
    });
  }
  if (!part.empty()) sink(part);
}

bool follow_records(const Store& store, EventFilter filter, const RecordSource& source, const TextSink& sink,
                    const std::function<bool()>& goes_on) {
  while (goes_on()) {
    const Head head = store.read().head();
    filter.until = head.seq;
    send_records(store, filter, source, sink);
    if (head.clock >= filter.window.to) return true;
    filter.after = std::max(filter.after, head.seq);
    store.wait_for_more(filter.after, follow_check);
  }
  return false;
}

}  // namespace poolbook
