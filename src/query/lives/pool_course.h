#pragma once

#include <optional>
#include <vector>

#include "model/history.h"

namespace poolbook {

// A pool at one moment, with its history on either side: whether it was shrinking or being replaced.
// Its functions need `pool` to be set.
struct PoolCourse {
  // How long before a Node's end a change of its pool still bears on it.
  static constexpr std::chrono::hours reach{1};

  std::optional<Pool> pool;
  std::vector<HistoryItem> before;  // Newest first: within `reach`, and for as long as it had too many instances.
  std::vector<HistoryItem> after;   // Oldest first.

  // Each of these three is an item of ReplicasChanged, or null.
  // The one that the pool had yet to catch up with.
  [[nodiscard]] const HistoryItem* decrease_owed() const;
  // One that came with the event `seq`; or after it, where the cloud is in charge of the size and replicas follow.
  [[nodiscard]] const HistoryItem* decrease_in_tow(Sequence seq) const;
  // The last within `reach`, even if it was undone.
  [[nodiscard]] const HistoryItem* recent_decrease(Timestamp now) const;

  // By how many instances it was under its replicas after the event `seq`.
  [[nodiscard]] Count shortfall_after(Sequence seq) const;
  // Whether the decrease only takes back what was added since `start`.
  [[nodiscard]] bool ends_surge(const HistoryItem& decrease, Timestamp start) const;
  // Whether an upgrade began, or a Node of its version joined, within `reach`.
  [[nodiscard]] bool is_rolling(Timestamp start, Timestamp now) const;
};

}  // namespace poolbook
