#include "projections/topology/topology.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "projections/topology/quorum.h"

namespace poolbook {

namespace {

const Pool* control_plane_of(const Scope& cluster) {
  for (const auto& [key, pool] : cluster.all<Pool>()) {
    if (is_control_plane_kind(pool.kind)) return &pool;
  }
  return nullptr;
}

}  // namespace

void Topology::count(const NodePlace& node, Count step) {
  if (node.is_leftover) return;
  // Returns whether that leaves no Node.
  const auto add_to = [&](NodeCounts& counts) {
    counts.ready += node.ready ? step : 0;
    counts.in_service += node.ready && !node.cordoned ? step : 0;
    return (counts.replicas += step) == 0;
  };
  Spread& spread = node.is_replica ? control_plane : workers;
  add_to(spread.total);
  if (add_to(spread.zones[node.zone])) spread.zones.erase(node.zone);
  if (add_to(spread.regions[node.region])) spread.regions.erase(node.region);
}

std::optional<bool> Topology::quorum() const {
  if (control_plane.total.replicas == 0) return std::nullopt;
  return 2 * control_plane.total.ready > control_plane.total.replicas + lost_members;
}

std::optional<bool> Topology::survives_zone_loss() const {
  if (control_plane.total.replicas == 0) return std::nullopt;
  const NodeCounts& total = control_plane.total;
  return std::ranges::all_of(control_plane.zones, [&](const auto& zone) {
    return 2 * (total.ready - zone.second.ready) > total.replicas + lost_members;
  });
}

bool Topology::all_ready() const {
  return control_plane.total.ready == control_plane.total.replicas && workers.total.ready == workers.total.replicas;
}

bool is_replica(const Node& node, const ClusterView& view) {
  return (node.control_plane_role || view.settings.lists(control_plane_names, node.meta.name)) &&
         !is_leftover(node, view.scope);
}

bool is_leftover(const Node& node, const Scope& cluster) {
  if (!node.control_plane_role || !cluster.index().machines_on(node.meta.name).empty() ||
      !cluster.index().machines_with(node.provider_id).empty())
    return false;
  return control_plane_of(cluster) != nullptr &&
         (has_all_control_plane_machines(cluster) || is_former_voter(node, cluster));
}

bool has_all_control_plane_machines(const Scope& cluster) {
  const Pool* pool = control_plane_of(cluster);
  return pool != nullptr &&
         cluster.index().counts_of(pool->key()).joined >= std::max<Count>(pool->replicas.value_or(1), 1);
}

Count count_lost_members(const Scope& cluster) {
  const Pool* pool = control_plane_of(cluster);
  return pool != nullptr ? cluster.index().counts_of(pool->key()).lost : 0;
}

bool is_control_plane_machine(const Machine& machine) {
  return machine.labels.contains("cluster.x-k8s.io/control-plane");
}

NodePlace place_of(const Node& node, const ClusterView& view) {
  return {is_replica(node, view), node.zone, node.region, node.ready, node.cordoned, is_leftover(node, view.scope)};
}

Topology topology_of(const ClusterView& view) {
  Topology topology{.lost_members = count_lost_members(view.scope)};
  for (const auto& [name, node] : view.scope.all<Node>()) topology.count(place_of(node, view), 1);
  return topology;
}

std::vector<const Node*> replicas_of(const ClusterView& view) {
  std::vector<const Node*> replicas;
  for (const auto& [name, node] : view.scope.all<Node>()) {
    if (is_replica(node, view)) replicas.push_back(&node);
  }
  return replicas;
}

std::string by_zone(const Spread& spread) {
  std::vector<std::string> counts;
  counts.reserve(spread.zones.size());
  for (const auto& [zone, tally] : spread.zones)
    counts.push_back(fmt::format("{} in {}", tally.replicas, zone.empty() ? "an unknown zone" : zone));
  return fmt::format("{}", fmt::join(counts, ", "));
}

}  // namespace poolbook
