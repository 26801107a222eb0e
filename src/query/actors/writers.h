#pragma once

// Who made a change to a Kubernetes object. docs/attribution.md tells the rules in words.

#include <vector>

#include "model/actor.h"
#include "model/edit.h"

namespace poolbook {

// How long after a write its version may be seen, and how far the API server's clock may be ahead of the recorder's.
inline constexpr std::chrono::seconds longest_watch_lag{5};
inline constexpr std::chrono::seconds largest_clock_skew{2};

// When a write that made the edit was received, unless it returned the edit's resourceVersion.
[[nodiscard]] std::vector<Window> windows_to_search(const Edit& edit);

// The writes, among those to the edit's object, that could have made it. `writes` are in the order of their receipt.
[[nodiscard]] std::vector<const Write*> fitting_writes(const Edit& edit, const std::vector<Write>& writes);

// Whether more than its time says that a write made the edit.
[[nodiscard]] bool is_proven_by(const Edit& edit, const Write& write);

// Drops each write that alone explains one of the object's earlier edits, which are oldest first.
void drop_spent_writes(const std::vector<Edit>& earlier, std::vector<Write>& writes);

// For an edit that was delayed, drops the writes that the order of versions gives to others. `backlog` holds the
// object's edits from the same gap, oldest first.
void keep_writes_in_turn(const Edit& edit, const std::vector<Edit>& backlog, std::vector<Write>& writes);

// The user of the writes that fit, or else the field manager.
[[nodiscard]] Actor writer_of(const Edit& edit, const std::vector<Write>& writes);

}  // namespace poolbook
