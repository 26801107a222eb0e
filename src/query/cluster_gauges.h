#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "query/moment.h"
#include "query/pools.h"

namespace poolbook {

// What is open in one scope, counted by pool (empty for none) and by type.
struct OpenCounts {
  struct Actions {
    Count open = 0;  // This includes the overdue ones.
    Count overdue = 0;
  };
  std::map<std::tuple<PoolKey, std::string, Severity>, Count> findings;
  std::map<std::pair<PoolKey, std::string>, Actions> actions;
};

// The management cluster and the clouds, which belong to no namespace, at the head of the log.
struct SharedGauges {
  Table<Coverage> sources;
  OpenCounts open;
};

[[nodiscard]] SharedGauges read_shared_gauges(const ReadSnapshot& snapshot);

// The numbers that /metrics gives for one cluster, at the head of the log.
struct ClusterGauges {
  ClusterId name;
  std::optional<Coverage> coverage;  // Unset for a cluster that has no API server to follow, yet or any more.
  std::vector<IndexedPool> pools;
  OpenCounts open;
};

// Reads a cluster's state only if that has changed since it was last asked for. Thread-safe.
class GaugeCache {
 public:
  [[nodiscard]] std::vector<ClusterGauges> of_clusters(const ReadSnapshot& snapshot, const Visibility& visible);

 private:
  struct Kept {
    Sequence changed_by;
    ClusterGauges gauges;
  };

  std::mutex mutex_;
  std::map<ClusterId, Kept> kept_;
};

}  // namespace poolbook
