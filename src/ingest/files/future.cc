#include "ingest/files/future.h"

#include <fmt/core.h>

#include "model/limits.h"
#include "model/redating.h"

namespace poolbook {

// A pipe can stay open for days, so the start of the import is only a shortcut.
bool is_in_future(Timestamp time, const ReadContext& context) {
  return time > context.now + max_time_ahead && time > wall_time() + max_time_ahead;
}

void FutureGuard::check(Entry& entry, const ReadContext& context) {
  if (entry.items.empty()) return;
  auto* input = std::get_if<Input>(&entry.items.front());
  const bool is_exported = input != nullptr && input->arrival == Arrival::exported;
  if (input != nullptr && !is_exported && class_of(input->event.envelope.type) == EventClass::evidence) return;
  if (is_in_future(entry.time, context)) {
    if (!is_exported) {
      throw InputError(fmt::format("it is dated {}, which is in the future: correct that, or this machine's clock",
                                   format_time(entry.time)));
    }
    Envelope& envelope = input->event.envelope;
    entry.time = redated(envelope, previous_, context.now);
    if (entry.time == Timestamp{}) entry.time = std::min(envelope.recorded_at, context.now);
    envelope.time = entry.time;
  }
  previous_ = std::max(previous_, entry.time);
}

}  // namespace poolbook
