#pragma once

// How far the erasures of a log have come. Each step is a cursor that names the last `retention.erased` event to have
// reached it, so that one which is cut short shows.

#include <string_view>

#include "store/store.h"

namespace poolbook {

enum class ErasureStep {
  logged,     // No later event is stored as a difference from an earlier one.
  rewritten,  // The log has the altered events, wherever it is kept.
  // Each cache of a bucket takes the next two steps by itself.
  applied,  // This store has them.
  purged,   // Its files no longer hold the old ones.
};

// Returns the last erasure that has reached the step, or zero.
[[nodiscard]] Sequence last_erasure(const ReadSnapshot& snapshot, ErasureStep step);
[[nodiscard]] Cursor erasure_cursor(ErasureStep step, Sequence erasure);
// Returns whether an erasure has taken the step before this one, and not this one.
[[nodiscard]] bool is_erasure_due(const ReadSnapshot& snapshot, ErasureStep step);

// Returns the first erasure that has not altered all its events, or zero. Another erasure does not finish it.
[[nodiscard]] Sequence unfinished_erasure(const ReadSnapshot& snapshot);
// Records an erasure that was cut short and has been followed by another.
[[nodiscard]] Cursor unfinished_erasure_cursor(Sequence erasure);

[[nodiscard]] bool is_local_erasure_cursor(std::string_view key);

}  // namespace poolbook
