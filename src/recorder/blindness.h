#pragma once

// How a reader of the log finds out that the log's end is not the present. See Blindness in store/store.h.

#include <optional>
#include <set>
#include <string>

#include "store/store.h"

namespace poolbook {

struct WriterHealth;

// The sources that a watch or a poll was following at the log's end. They are stored, so that a crash shows.
inline constexpr const char* live_sources_cursor = "live sources";
[[nodiscard]] std::set<std::string, std::less<>> read_live_sources(const ReadSnapshot& snapshot);

// While a source is live, the writer moves the log's clock at least this often.
inline constexpr std::chrono::seconds longest_between_ticks{55};

// Returns how far the log's clock is ahead of `now`, or zero if that is within what a sender's clock may be off by.
[[nodiscard]] Duration clock_ahead_by(const ReadSnapshot& snapshot, Timestamp now);

// These declare all sources, or the live ones, unseen since the log's last event. Without live ones, none is.
[[nodiscard]] Blindness blind_to_all(const ReadSnapshot& snapshot, std::string reason);
[[nodiscard]] std::optional<Blindness> blind_to_live(const ReadSnapshot& snapshot, std::string reason);

// Each of these returns nothing unless its cause applies.
[[nodiscard]] std::optional<Blindness> blindness_of_clock(const ReadSnapshot& snapshot, Timestamp now);
[[nodiscard]] std::optional<Blindness> blindness_of_writer(const ReadSnapshot& snapshot, const WriterHealth& health);
// This is for a process that only opens the store, and so cannot ask the writer.
[[nodiscard]] std::optional<Blindness> blindness_of_files(const Store& store, const ReadSnapshot& snapshot,
                                                          Timestamp now);

// Tells such processes whether the writer's commits fail. It never throws, and needs no room on the disk.
void mark_writer_failing(const Store& store, bool is_failing);

}  // namespace poolbook
