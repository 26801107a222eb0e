#include "store/silences.h"

#include "store/event_index.h"
#include "store/log.h"

namespace poolbook {

std::vector<Window> long_silences(const StoreReading& reading, Window window) {
  std::vector<Window> silences;
  if (reading.is_excerpt()) return silences;
  LogReader log{reading};
  const auto time_of = [&](Sequence seq) {
    return seq == reading.floor().seq ? reading.floor().clock : log.record(seq).envelope.time;
  };
  Timestamp time = time_of(last_event_until(reading, window.from));
  while (time + Duration{1} < window.to && time + longest_silence < reading.head().clock) {
    const Sequence last = last_event_until(reading, time + longest_silence);
    Timestamp next = time_of(last);
    if (next == time) {
      next = time_of(last.next());
      silences.push_back({time + Duration{1}, next});
    }
    time = next;
  }
  return silences;
}

}  // namespace poolbook
