#pragma once

#include <utility>
#include <vector>

#include "codec/field_changes.h"
#include "query/object_list.h"
#include "query/window_coverage.h"

namespace poolbook {

// How a pool differs between two moments.
struct PoolDiff {
  struct Side {
    AsOf as_of;
    bool exists = false;
    Count joined = 0;
    Count ready = 0;
  };

  WindowCoverage coverage;
  Side from;
  Side to;
  // The changes of the pool, of its infrastructure pool and of its cloud group.
  std::vector<std::pair<ObjectId, FieldChange>> fields;
  std::vector<Node> nodes_added;
  std::vector<Node> nodes_removed;
  std::vector<std::pair<Node, Node>> nodes_changed;  // Each Node as it was, and as it became.
};

// The range must have a start. Without an end, it ends at the log's clock.
[[nodiscard]] PoolDiff diff_pool(const ReadSnapshot& snapshot, const PoolId& pool, const TimeRange& range,
                                 const Visibility& visible);

}  // namespace poolbook
