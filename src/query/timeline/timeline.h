#pragma once

#include <vector>

#include "model/timeline.h"
#include "query/timeline/counts.h"
#include "query/timeline/lanes.h"
#include "query/window_coverage.h"

namespace poolbook {

struct TimelineRequest {
  PoolId pool;
  TimeRange range;    // By default it runs from the pool's first record to the log's clock.
  Count buckets = 1;  // Whatever is finer than this many parts of the window is merged.
  std::size_t lane_offset = 0;
  std::size_t lane_limit = 0;
  Visibility visible;
};

// What the web page draws for one pool.
struct PoolTimeline {
  Window window;
  Timestamp first;  // When the pool was first recorded, or else the first time that is not pruned.
  Head head;
  WindowCoverage coverage;
  std::vector<CountStep> counts;
  std::size_t lane_count = 0;  // All lanes count here, whichever were asked for.
  std::vector<Lane> lanes;
  std::vector<TimelineMark> marks;
};

[[nodiscard]] PoolTimeline read_pool_timeline(const ReadSnapshot& snapshot, const TimelineRequest& request);

}  // namespace poolbook
