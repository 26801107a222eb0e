#include "store/index/silences.h"

#include <optional>

#include "store/index/event_index.h"
#include "store/index/postings.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

// The times at which a source was heard from. Keeps a reference to `snapshot`.
class SignsOfLife {
 public:
  // With an empty `cluster`, every event of the log is a sign.
  SignsOfLife(const ReadSnapshot& snapshot, ClusterId cluster)
      : snapshot_(snapshot), log_(snapshot), where_{.cluster = std::move(cluster)} {}

  [[nodiscard]] std::optional<Timestamp> last_between(Sequence after, Sequence last) { return find(after, last, true); }
  [[nodiscard]] std::optional<Timestamp> first_after(Sequence after) {
    return find(after, snapshot_.head().seq, false);
  }

 private:
  std::optional<Timestamp> find(Sequence after, Sequence last, bool descending) {
    if (after >= last) return std::nullopt;
    if (where_.cluster.empty()) return log_.record(descending ? last : after.next()).envelope.time;
    std::optional<Timestamp> time;
    for_each_placed(snapshot_, where_, after, last, descending, [&](Sequence seq) {
      const Envelope envelope = log_.record(seq).envelope;
      const bool is_sign =
          class_of(envelope.type) == EventClass::version || envelope.type == EventType::coverage_started;
      if (is_sign && envelope.source == where_.cluster.text() && !is_long_delayed(envelope)) time = envelope.time;
      return !time;
    });
    return time;
  }

  const ReadSnapshot& snapshot_;
  LogReader log_;
  Placement where_;
};

}  // namespace

std::vector<Window> long_silences(const ReadSnapshot& snapshot, Window window, const SourceId& source) {
  std::vector<Window> silences;
  if (snapshot.is_excerpt()) return silences;
  SignsOfLife signs{snapshot, source.cluster()};
  const Head floor = snapshot.floor();
  // `time` is that of the last sign up to the event `searched`.
  Sequence searched = last_event_until(snapshot, window.from);
  Timestamp time = signs.last_between(floor.seq, searched).value_or(floor.clock);
  while (time < window.to - Duration{1} && time < snapshot.head().clock - longest_silence) {
    const Sequence last = last_event_until(snapshot, time + longest_silence);
    std::optional<Timestamp> next = signs.last_between(searched, last);
    searched = last;
    if (!next) {
      next = signs.first_after(last).value_or(Timestamp::max());
      silences.push_back({time + Duration{1}, *next});
      searched = last_event_until(snapshot, *next);
    }
    time = *next;
  }
  return silences;
}

}  // namespace poolbook
