#include "projections/topology/topology.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace poolbook {

void Topology::count(const NodePlace& node, Count step) {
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
  if (replicas.empty()) return std::nullopt;
  return 2 * control_plane.total.ready > control_plane.total.replicas;
}

std::optional<bool> Topology::survives_zone_loss() const {
  if (replicas.empty()) return std::nullopt;
  const NodeCounts& total = control_plane.total;
  return std::ranges::all_of(control_plane.zones,
                             [&](const auto& zone) { return 2 * (total.ready - zone.second.ready) > total.replicas; });
}

bool Topology::all_ready() const {
  return control_plane.total.ready == control_plane.total.replicas && workers.total.ready == workers.total.replicas;
}

bool is_replica(const Node& node, const ClusterView& view) {
  return node.control_plane_role || view.settings.lists(control_plane_names, node.meta.name);
}

bool is_control_plane_machine(const Machine& machine) {
  return machine.labels.contains("cluster.x-k8s.io/control-plane");
}

NodePlace place_of(const Node& node, const ClusterView& view) {
  return {is_replica(node, view), node.zone, node.region, node.ready, node.cordoned};
}

Topology topology_of(const ClusterView& view) {
  Topology topology;
  for (const auto& [name, node] : view.scope.all<Node>()) {
    const NodePlace place = place_of(node, view);
    if (place.is_replica) topology.replicas.push_back(&node);
    topology.count(place, 1);
  }
  return topology;
}

std::string by_zone(const Spread& spread) {
  std::vector<std::string> counts;
  counts.reserve(spread.zones.size());
  for (const auto& [zone, tally] : spread.zones)
    counts.push_back(fmt::format("{} in {}", tally.replicas, zone.empty() ? "an unknown zone" : zone));
  return fmt::format("{}", fmt::join(counts, ", "));
}

}  // namespace poolbook
