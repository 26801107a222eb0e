#include "query/clusters.h"

namespace poolbook {
namespace {

ClusterStatus status_of_cluster(FleetAt& fleet, const ClusterId& cluster) {
  const std::optional<Meta> meta = fleet.find_cluster(cluster);
  if (!meta) throw fleet.not_found(object_id_of(cluster));
  const ClusterView view = fleet.cluster(cluster);
  const Topology topology = topology_of(view);
  ClusterStatus status{.header = header_of("Cluster", *meta, view),
                       .control_plane = topology.control_plane,
                       .quorum = topology.quorum(),
                       .survives_zone_loss = topology.survives_zone_loss(),
                       .workers = topology.workers,
                       .canaries = view.scope.all<Canary>(),
                       .as_of = fleet.as_of(cluster)};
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
      [](FleetAt& fleet, const ListedObject& listed) { return status_of_cluster(fleet, listed.cluster); });
}

}  // namespace poolbook
