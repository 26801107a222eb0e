#pragma once

// Finds what an erasure would alter. It only reads.

#include <map>
#include <optional>
#include <set>
#include <string>

#include "audit/erasure/alteration.h"
#include "model/system.h"
#include "store/log/base.h"

namespace poolbook {

struct PlannedEvent {
  std::string ns;
  Digest line{};     // Its altered_line_hash.
  Sequence erasure;  // The `retention.erased` event that lists it, once that is logged.
};

struct ErasurePlan {
  Alteration alteration;
  std::map<Sequence, PlannedEvent> events;
  std::optional<Base> base;  // With its altered scopes. Unset if they stay.
  bool changes_indexes = false;
  Sequence searched_to;

  // The remaining members are only shown to the user.
  std::map<std::string, std::size_t> types;  // How many events of each.
  std::map<std::string, std::size_t> paths;
  std::set<ObjectId> current;  // The objects whose newest versions hold it.

  [[nodiscard]] bool empty() const { return events.empty() && !base; }
};

// Searches the base and the log, oldest first, and stops at `deadline`. Throws InputError as Alteration does, and
// StoreError.
[[nodiscard]] ErasurePlan plan_erasure(const ReadSnapshot& snapshot, Alteration alteration,
                                       Instant deadline = Instant::max());

// Searches what has been logged since.
void extend_plan(const ReadSnapshot& snapshot, ErasurePlan& plan);

}  // namespace poolbook
