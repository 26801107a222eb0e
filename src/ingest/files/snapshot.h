#pragma once

// Times and an order for what comes without them.

#include <deque>
#include <optional>
#include <vector>

#include "ingest/files/entry.h"

namespace poolbook {

// Returns the newest time at which the entry's objects say that something happened to them. In a file, one that is in
// the future is passed over as a slip.
[[nodiscard]] std::optional<Timestamp> newest_time_in(const Entry& entry, const ReadContext& context);

// Gives the objects of one file one time, and puts them in stages. Versions of one object keep their order.
[[nodiscard]] std::deque<Entry> settle_snapshot(std::vector<Entry> entries, const ReadContext& context);

}  // namespace poolbook
