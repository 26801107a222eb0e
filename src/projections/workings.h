#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "projections/health.h"
#include "projections/node_refs.h"
#include "projections/turn.h"

namespace poolbook {

// What the rules of one cluster worked out in their last turns, and what has changed since, so that a change of one
// Node does not cost a look at them all. It is no part of the state: without it the rules reach the same results, only
// more slowly, and a debug build checks that at every turn. Points into the cluster's scope.
class Workings {
 public:
  // Call this before each change of the cluster's facts, as note_change. For new settings or coverage, start afresh.
  void note(const Node* before, const Node* after, const Scope& cluster);
  void note(const Machine* before, const Machine* after, const Scope& cluster);
  void note(const Pool* before, const Pool* after, const Scope& cluster);
  void note(const HealthCheck* /*before*/, const HealthCheck* /*after*/, const Scope& /*cluster*/) { checks_.clear(); }
  void note(const Cluster* /*before*/, const Cluster* /*after*/, const Scope& /*cluster*/) { checks_.clear(); }
  void note(const Canary* /*before*/, const Canary* /*after*/, const Scope& /*cluster*/) {}

  // Follows the pool's Members, and gives what resolve_nodes would.
  [[nodiscard]] const PoolNodes& follow_pool(const Pool& pool, Turn& turn);
  // What judge_health would give.
  [[nodiscard]] const Health& judge(const HealthCheck& check, const ClusterView& view);

  [[nodiscard]] bool empty() const { return pools_.empty() && checks_.empty(); }

 private:
  struct OfPool {
    std::optional<std::set<std::string>> changed_ids;  // As for follow_members.
    std::optional<PoolNodes> nodes;
  };
  struct OfCheck {
    Health health;
    std::set<std::string> changed_machines;
  };

  void note_for_pools(const Node& node, const Scope& cluster, bool is_of_node_itself);
  void note_for_checks(const Machine& machine, const Scope& cluster);

  std::map<std::string, OfPool> pools_;
  std::map<std::string, OfCheck> checks_;
};

}  // namespace poolbook
