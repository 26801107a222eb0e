#include "projections/topology/topology.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace poolbook {

void NodeTally::add(const Node& node) {
  ++replicas;
  ready += node.ready ? 1 : 0;
  in_service += node.ready && !node.cordoned ? 1 : 0;
}

std::optional<bool> Topology::quorum() const {
  if (replicas.empty()) return std::nullopt;
  return 2 * control_plane.total.ready > control_plane.total.replicas;
}

std::optional<bool> Topology::survives_zone_loss() const {
  if (replicas.empty()) return std::nullopt;
  const NodeTally& total = control_plane.total;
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

Topology topology_of(const ClusterView& view) {
  const bool goes_by_name = !view.settings.text(control_plane_names).empty();
  Topology topology;
  for (const auto& [name, node] : view.scope.all<Node>()) {
    const bool is_member = goes_by_name ? is_replica(node, view) : node.control_plane_role;  // Saves a look-up a Node.
    if (is_member) topology.replicas.push_back(&node);
    Spread& spread = is_member ? topology.control_plane : topology.workers;
    spread.total.add(node);
    spread.zones[node.zone].add(node);
    spread.regions[node.region].add(node);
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
