#pragma once

// A store whose log is in a bucket is a cache of it.

#include <optional>
#include <string>
#include <vector>

#include "store/log/bucket_format.h"

namespace poolbook {

struct CachePosition {
  SegmentId segment;   // The last segment that the cache has.
  std::string id;      // Tells this directory from others.
  std::string bucket;  // For messages: the segment's hash says whether a bucket is the right one.
};

// Returns a position before the first segment, with a new ID.
[[nodiscard]] CachePosition new_cache_position(std::string bucket);

// Returns nothing if the store is not a cache.
[[nodiscard]] std::optional<CachePosition> cache_position(const ReadSnapshot& snapshot);
void put_cache_position(Batch& batch, const CachePosition& position);
void erase_cache_position(Batch& batch);
// Gives the cache a new ID. No other thread may commit meanwhile.
void give_cache_new_id(Store& store);

// Holds the seq of the first event in a cache that is marked as altered by an erasure which has not come yet.
inline constexpr const char* unexplained_mark_cursor_key = "unexplained mark";

// Returns whether a cursor belongs to the log. The others record what each cache does for itself, such as pruning.
[[nodiscard]] bool is_shared_cursor(std::string_view key);
[[nodiscard]] std::vector<Cursor> shared_cursors(const ReadSnapshot& snapshot);

// Returns a segment of the records and shared cursors that `batch` adds to a log that ends at `head`.
[[nodiscard]] Segment segment_of(const Batch& batch, Sequence head);

}  // namespace poolbook
