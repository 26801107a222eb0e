#include "query/timeline/timeline.h"

#include "query/moment.h"
#include "query/timeline/reader.h"
#include "store/index/event_index.h"
#include "store/index/pool_index.h"
#include "store/index/timeline_index.h"

namespace poolbook {
namespace {

Timestamp first_recorded(const ReadSnapshot& snapshot, const PoolId& pool) {
  check_pool_is_known(snapshot, pool);
  if (PoolReader{snapshot, snapshot.floor().seq}.pool(pool)) return snapshot.unpruned({}).from;
  return first_member_change(snapshot, pool, {}).value_or(snapshot.head().clock);
}

}  // namespace

PoolTimeline read_pool_timeline(const ReadSnapshot& snapshot, const TimelineRequest& request) {
  const Timestamp first = first_recorded(snapshot, request.pool);
  const Window asked = request.range.window();
  const Timestamp from = snapshot.unpruned({request.range.from.value_or(std::min(first, asked.to)), asked.to}).from;
  const Window window{from, std::max(from, request.range.to.value_or(snapshot.head().clock))};
  const Buckets buckets{window, request.buckets};

  TimelineReader reader{snapshot, window};
  auto [counts, lanes] = reader.members(request.pool);
  PoolTimeline timeline{.window = window,
                        .first = first,
                        .head = snapshot.head(),
                        .coverage = WindowCoverageReader{snapshot, asked, from}.of_object(object_id_of(request.pool)),
                        .counts = summarise_counts(counts, buckets),
                        .lane_count = lanes.size(),
                        // A cloud's events have no namespace, and one can speak of several tenants' instances.
                        .marks = reader.marks(request.pool, buckets, request.visible.is_whole())};
  for (std::size_t i = request.lane_offset; i < lanes.size() && timeline.lanes.size() < request.lane_limit; ++i) {
    lanes[i].segments = summarise_segments(lanes[i].segments, buckets.width());
    timeline.lanes.push_back(std::move(lanes[i]));
  }
  return timeline;
}

}  // namespace poolbook
