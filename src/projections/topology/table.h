#pragma once

#include <map>

#include "projections/engine/groups.h"
#include "projections/engine/rule_run.h"
#include "projections/topology/topology.h"

namespace poolbook {

// A cluster's Topology, kept up to date one Node at a time.
class TopologyTable {
 public:
  // Call this for each Node that has changed or gone, or whose Machine or Member has.
  void update(std::string_view name, const ClusterView& view);

  void set_lost_members(Count count) { topology_.lost_members = count; }

  [[nodiscard]] const Topology& topology() const { return topology_; }

  // Returns the last time at which one of the Nodes that are Ready became so.
  [[nodiscard]] std::optional<Timestamp> last_ready_at() const;

  // Returns the zone's oldest Node that a pool or a Machine shows to be a worker, or null.
  [[nodiscard]] const Node* oldest_known_worker(const std::string& zone, const Scope& cluster) const;
  // Returns the zone's oldest Node of which only the lack of a role says that it is a worker, or null.
  [[nodiscard]] const Node* oldest_presumed_worker(const std::string& zone, const Scope& cluster) const;

 private:
  struct Worker {
    bool is_known = false;
    std::string zone;
    Timestamp created_at;
    friend auto operator<=>(const Worker&, const Worker&) = default;
  };

  [[nodiscard]] const Node* oldest(const Worker& first, const Scope& cluster) const;

  Topology topology_;
  std::map<std::string, NodePlace, std::less<>> places_;
  Groups<Worker> workers_;
  Groups<Timestamp> ready_since_;
};

}  // namespace poolbook
