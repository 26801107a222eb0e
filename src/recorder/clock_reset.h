#pragma once

// The way back for a log whose clock is in the future. No line changes and none goes, so every checkpoint still holds.
// A `clock.reset` event lets the time go back once. The events since the slip are filed under new times, which the
// store keeps beside their lines.

#include <optional>

#include "codec/json_writer.h"
#include "store/store.h"

namespace poolbook {

struct ClockReset {
  Sequence first;   // The first event to be dated anew. All later ones are too.
  Timestamp start;  // No new time is earlier.
  Timestamp from;   // The log's clock before,
  Timestamp to;     // and after.
};

void write_members(JsonWriter& json, const ClockReset& reset);

// Returns what `reset_clock` would do. Throws InputError, naming the cause, if the log's clock is not ahead of `now`,
// if it is `now` that seems to be wrong, or if the store cannot be reset.
[[nodiscard]] ClockReset plan_clock_reset(const ReadSnapshot& snapshot, Timestamp now);

// Logs the reset, dates the events anew, and rebuilds the indexes. Nothing else may use the store meanwhile.
// Throws as the plan does, and StoreError; a reset that was cut short is finished by the next.
ClockReset reset_clock(Store& store, Timestamp now);

}  // namespace poolbook
