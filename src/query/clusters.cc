#include "query/clusters.h"

#include "projections/topology/topology.h"

namespace poolbook {
namespace {

ClusterStatus::Nodes nodes_in(const Spread& spread) {
  const auto by_place = [](const auto& tallies) {
    ClusterStatus::ByPlace places;
    for (const auto& [place, tally] : tallies)
      places.emplace_back(place_name(place), ClusterStatus::NodeCount{tally.replicas, tally.ready});
    return places;
  };
  return {{spread.total.replicas, spread.total.ready}, by_place(spread.zones), by_place(spread.regions)};
}

ClusterStatus status_of_cluster(FleetAt& fleet, const ClusterId& cluster) {
  const std::optional<Meta> meta = fleet.find_cluster(cluster);
  if (!meta) throw fleet.not_found(object_id_of(cluster));
  const ClusterView view = fleet.cluster(cluster);
  const Topology topology = topology_of(view);
  ClusterStatus status{.header = header_of("Cluster", *meta, view),
                       .control_plane = nodes_in(topology.control_plane),
                       .quorum = topology.quorum(),
                       .survives_zone_loss = topology.survives_zone_loss(),
                       .workers = nodes_in(topology.workers),
                       .canaries = view.scope.all<Canary>(),
                       .as_of = as_of(fleet, cluster)};
  for (const Node* node : topology.replicas) status.control_plane_nodes.push_back(*node);
  for (const auto& [name, pool] : view.scope.all<Pool>()) status.pools.push_back(view.pool_id(name));
  if (const auto* memory = view.scope.find<TopologyMemory>()) status.steps = memory->steps;
  return status;
}

}  // namespace

ClusterStatus read_cluster_status(const ReadSnapshot& snapshot, const ClusterId& cluster, Moment moment) {
  FleetAt fleet{snapshot, moment};
  return status_of_cluster(fleet, cluster);
}

StatePage<ClusterStatus> list_clusters(const ReadSnapshot& snapshot, const ListRequest& request) {
  ObjectList list{snapshot, request};
  for (const ClusterId& cluster : recorded_clusters(snapshot, request.filter)) {
    if (const std::optional<Meta> meta = list.fleet().find_cluster(cluster)) list.add(cluster, *meta);
  }
  return std::move(list).read<ClusterStatus>(
      [](FleetAt& fleet, const ClusterId& cluster, const auto& /*name*/) { return status_of_cluster(fleet, cluster); });
}

}  // namespace poolbook
