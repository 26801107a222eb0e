#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/change.h"
#include "model/history.h"
#include "service/comparison.h"
#include "store/store.h"

namespace poolbook {

struct ReplayRequest {
  std::string pool;  // `namespace/name`, or empty for the whole fleet.
  Window window;
  Labels settings;  // To use in place of the recorded ones.
  // The derived events to hold the result against, if not the store's own: those of the export that it was made from.
  std::optional<std::vector<Event>> record;
};

struct Replay {
  Window window;
  std::size_t events = 0;
  std::set<Count> recorded_rules_versions;
  std::vector<HistoryItem> timeline;
  std::vector<Action> actions;  // Those open at some time in the window, as they stand at its end.
  Comparison<Action> action_changes;

  [[nodiscard]] bool identical() const { return action_changes.identical(); }
};

// Runs the rules again over the window's events, decoded afresh, from the state at its start. Changes nothing.
// Throws NotFoundError for a pool that the log never speaks of, and LimitError if the result would be too long.
[[nodiscard]] Replay replay(const StoreReading& reading, const ReplayRequest& request);

}  // namespace poolbook
