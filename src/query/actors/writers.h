#pragma once

// Decides who made a change to a Kubernetes object. docs/attribution.md explains the rules.

#include <vector>

#include "model/actor.h"
#include "model/edit.h"

namespace poolbook {

// How long after a write its version may be seen, and how far the API server's clock may be ahead of the recorder's.
inline constexpr std::chrono::seconds longest_watch_lag{5};
inline constexpr std::chrono::seconds largest_clock_skew{2};

// Returns when a write that made the edit can have been received, unless it returned the edit's resourceVersion.
[[nodiscard]] std::vector<Window> windows_to_search(const Edit& edit);

// Returns the writes that could have made the edit. `writes` are those to its object, in the order of their receipt.
[[nodiscard]] std::vector<const Write*> fitting_writes(const Edit& edit, const std::vector<Write>& writes);

// Returns whether a uid or a resourceVersion, and not just the time, shows that the write made the edit.
[[nodiscard]] bool is_proven_by(const Edit& edit, const Write& write);

// Drops each write that alone explains one of the object's earlier edits, which are oldest first.
void drop_spent_writes(const std::vector<Edit>& earlier, std::vector<Write>& writes);

// For an edit that was delayed, drops the writes that the order of versions gives to others. `backlog` holds the
// object's edits from the same gap, oldest first.
void keep_writes_in_turn(const Edit& edit, const std::vector<Edit>& backlog, std::vector<Write>& writes);

// Returns the user of the writes that fit the edit, or else its field manager.
[[nodiscard]] Actor writer_of(const Edit& edit, const std::vector<Write>& writes);

}  // namespace poolbook
