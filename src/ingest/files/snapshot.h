#pragma once

// Times and an order for what comes without them.

#include <deque>
#include <optional>
#include <vector>

#include "ingest/files/entry.h"

namespace poolbook {

// The newest time at which the entry's objects say that something happened to them.
[[nodiscard]] std::optional<Timestamp> newest_time_in(const Entry& entry);

// Gives the objects of one file one time, and puts them in stages. Versions of one object keep their order.
[[nodiscard]] std::deque<Entry> settle_snapshot(std::vector<Entry> entries, const Reading& reading);

}  // namespace poolbook
