#pragma once

// What pruning decides. Retention carries it out.

#include <cstdint>
#include <optional>
#include <set>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "store/log/base.h"

namespace poolbook {

struct RetentionPolicy {
  std::optional<Duration> retain;          // Counted back from the log's clock.
  std::optional<std::uintmax_t> max_size;  // In bytes.
};

// Reads a policy as flags and parameters give it; `max_size` is in bytes. Throws InputError.
[[nodiscard]] RetentionPolicy parse_retention(const std::optional<std::string>& retain,
                                              std::optional<std::uintmax_t> max_size);

// What a `retention.pruned` event says of the new floor. The frontier lets what remains be proved without the store.
struct PrunedTo {
  Head last;
  std::vector<Digest> frontier;
  Digest base_hash{};

  // Throws InputError.
  [[nodiscard]] static PrunedTo read(const Event& event);
};

void write_members(JsonWriter& json, const PrunedTo& pruned);

// The last event before `time`, or before the log's clock if that is earlier: the present moment always stays, and a
// floor never parts the events of one moment. Nothing if that would prune no more.
[[nodiscard]] std::optional<Head> floor_before(const ReadSnapshot& reading, Timestamp time);

// The last event up to `time` that moved the log's clock of its own accord, as a deadline does not. Else the floor.
[[nodiscard]] Sequence last_clock_move_until(const ReadSnapshot& reading, Timestamp time);

// The floor that drops what is older than `age`. That is counted back from the log's clock, or from `now` if that is
// earlier. A leap of both counts only once a day has been recorded after it, since it may be a slip.
[[nodiscard]] std::optional<Head> floor_by_age(const ReadSnapshot& reading, Duration age, Timestamp now);

// The floor that should bring a store of `size` bytes a margin under `max_size`.
[[nodiscard]] std::optional<Head> floor_to_fit(const ReadSnapshot& reading, std::uintmax_t size,
                                               std::uintmax_t max_size);

// Where the policy would put the floor now, holds aside. By size that is an estimate.
[[nodiscard]] std::optional<Head> planned_floor(const ReadSnapshot& reading, std::uintmax_t size,
                                                const RetentionPolicy& policy, Timestamp now);

// The events that say who is behind what is still going on in `state`.
[[nodiscard]] std::set<Sequence> events_behind(const ReadSnapshot& reading, const State& state);

// The base at `last`, with all the earlier events that later answers rest on. The log is read from `earlier` on,
// which is a base at or after the floor.
[[nodiscard]] Base base_for_pruning(const ReadSnapshot& reading, Head last, const Base& earlier);

}  // namespace poolbook
