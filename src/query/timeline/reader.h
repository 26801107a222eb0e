#pragma once

// Reads pools' timelines. The other files of this folder sum them up.

#include <optional>
#include <string>
#include <vector>

#include "query/timeline/counts.h"
#include "query/timeline/lanes.h"
#include "query/timeline/marks.h"
#include "store/index/history_index.h"
#include "store/index/state_index.h"

namespace poolbook {

// Reads one window, which starts from the state and so costs what it holds. A window that ends at the log's clock
// includes what happened then. Keeps a reference to `snapshot`. Not thread-safe.
class TimelineReader {
 public:
  struct Members {
    std::vector<CountStep> counts;
    std::vector<Lane> lanes;
  };

  // `window` must be within what is not pruned.
  TimelineReader(const ReadSnapshot& snapshot, Window window);

  // Quickest if the pools of a cluster are asked for together.
  [[nodiscard]] std::vector<CountStep> counts(const PoolId& pool);
  [[nodiscard]] Members members(const PoolId& pool);
  [[nodiscard]] std::vector<TimelineMark> marks(const PoolId& pool, const Buckets& buckets, bool with_cloud);

  // The parts of the window in which both the management cluster and this one's Nodes were followed.
  [[nodiscard]] std::vector<Window> covered_parts(const ClusterId& cluster) const;

 private:
  // The pool's cluster as it was when the window started.
  [[nodiscard]] const Scope& cluster_at_start(const PoolId& pool, bool with_nodes);
  [[nodiscard]] ClusterId cluster_after(const PoolId& pool, Sequence seq) const;
  void add_gaps(const PoolId& pool, MarkMerger& merger) const;

  const ReadSnapshot& snapshot_;
  Window window_;  // As it is read, with the clock's own time.
  Timestamp end_;  // Of what is known in it.
  Sequence before_;
  std::map<SourceId, std::vector<CoverageSpan>> coverage_;
  State start_;
  std::string loaded_;
  bool loaded_with_nodes_ = false;
};

}  // namespace poolbook
