#include "store/index/silences.h"

#include <optional>

#include "store/index/event_index.h"
#include "store/index/postings.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

// Returns the time of the first event after `after` and up to `last` that shows a cluster to be alive, or of the last
// if `descending`. With an empty `cluster`, every event of the log counts.
std::optional<Timestamp> find_sign_of_life(const ReadSnapshot& snapshot, LogReader& log, const ClusterId& cluster,
                                           Sequence after, Sequence last, bool descending) {
  if (after >= last) return std::nullopt;
  if (cluster.empty()) return log.record(descending ? last : after.next()).envelope.time;
  std::optional<Timestamp> time;
  for_each_placed(snapshot, {.cluster = cluster}, after, last, descending, [&](Sequence seq) {
    const Envelope envelope = log.record(seq).envelope;
    const bool is_sign = class_of(envelope.type) == EventClass::version || envelope.type == EventType::coverage_started;
    if (is_sign && envelope.source == cluster.text() && !is_long_delayed(envelope)) time = envelope.time;
    return !time;
  });
  return time;
}

}  // namespace

std::vector<Window> long_silences(const ReadSnapshot& snapshot, Window window, const SourceId& source) {
  std::vector<Window> silences;
  if (snapshot.is_excerpt()) return silences;
  LogReader log{snapshot};
  const ClusterId cluster = source.cluster();
  const Head floor = snapshot.floor();
  // `time` is that of the last sign up to the event `searched`.
  Sequence searched = last_event_until(snapshot, window.from);
  Timestamp time = find_sign_of_life(snapshot, log, cluster, floor.seq, searched, true).value_or(floor.clock);
  while (time < window.to - Duration{1} && time < snapshot.head().clock - longest_silence) {
    const Sequence last = last_event_until(snapshot, time + longest_silence);
    std::optional<Timestamp> next = find_sign_of_life(snapshot, log, cluster, searched, last, true);
    searched = last;
    if (!next) {
      next = find_sign_of_life(snapshot, log, cluster, last, snapshot.head().seq, false).value_or(Timestamp::max());
      silences.push_back({time + Duration{1}, *next});
      searched = last_event_until(snapshot, *next);
    }
    time = *next;
  }
  return silences;
}

}  // namespace poolbook
