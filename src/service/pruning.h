#pragma once

// What pruning decides. Retention carries it out.

#include <cstdint>
#include <optional>
#include <set>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "store/base.h"

namespace poolbook {

struct RetentionPolicy {
  std::optional<Duration> retain;          // Counted back from the log's clock.
  std::optional<std::uintmax_t> max_size;  // In bytes.
};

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
[[nodiscard]] std::optional<Head> floor_before(const StoreReading& reading, Timestamp time);

// The floor that should bring a store of `size` bytes a margin under `max_size`.
[[nodiscard]] std::optional<Head> floor_to_fit(const StoreReading& reading, std::uintmax_t size,
                                               std::uintmax_t max_size);

// The events that say who is behind what is still going on in `state`.
[[nodiscard]] std::set<Sequence> events_behind(const StoreReading& reading, const State& state);

// The base at `last`, with all the earlier events that later answers rest on. The log is read from `earlier` on,
// which is a base at or after the floor.
[[nodiscard]] Base base_for_pruning(const StoreReading& reading, Head last, const Base& earlier);

}  // namespace poolbook
