#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "projections/view.h"

namespace poolbook {

// One member of a pool, by its Node and its Machine. Either may be lacking.
struct PoolRow {
  std::string node;
  std::string machine;
  std::string status;  // The Node's status, in kubectl's words.
  std::string version;
  std::string zone;
  std::string verdict;  // The worst verdict that any health check gives the Machine.
  std::string message;
  std::optional<Timestamp> next_check;
  bool operator==(const PoolRow&) const = default;
};

// Rows by the ids of the members, or by the name of a MachinePool's Machine that has no provider ID.
using PoolRows = std::map<std::string, PoolRow>;

// Keeps the rows of one cluster's pools during a replay, and works out again only those that may have changed.
class RowTracker {
 public:
  // Call this for each change of the cluster's scope.
  void note(const EntryChange& change);
  // Then call this once, and `update` for each pool. That gives the pool's rows that have changed, and those that went.
  void find_stale_rows(const ClusterView& view);
  void update(const PoolKey& pool, const ClusterView& view, PoolRows& changed, std::vector<std::string>& gone);

 private:
  [[nodiscard]] std::optional<PoolRow> row_of(const Pool& pool, const std::string& key, const ClusterView& view);

  std::map<PoolKey, PoolRows> rows_;
  std::map<std::string, std::string> key_by_machine_;     // The row in which each Machine was last seen.
  std::set<std::pair<Timestamp, std::string>> timeouts_;  // When a verdict in the row with that key may change.
  std::optional<bool> nodes_covered_;

  bool has_changed_broadly_ = false;
  std::set<std::string> changed_nodes_;
  std::set<std::string> changed_machines_;
  std::set<std::string> changed_members_;  // By their keys in the scope.
  bool are_all_stale_ = false;
  std::set<std::string> stale_keys_;
};

}  // namespace poolbook
