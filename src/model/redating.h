#pragma once

#include <algorithm>

#include "model/event.h"

namespace poolbook {

// The time for an event that was logged while the log's clock was in the future. `previous` is the time that the event
// before it has now. A watch still noted when it received each change, so most events get their true time back.
[[nodiscard]] inline Timestamp redated(const Envelope& envelope, Timestamp previous, Timestamp now) {
  return moves_clock(envelope.type) && envelope.occurred_at <= now ? std::max(previous, envelope.occurred_at)
                                                                   : previous;
}

}  // namespace poolbook
