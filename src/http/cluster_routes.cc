#include "codec/records.h"
#include "http/routes.h"
#include "http/state_lists.h"
#include "projections/topology/topology.h"

namespace poolbook {
namespace {

void write_places(JsonWriter& json, const std::map<std::string_view, NodeTally>& places) {
  for (const auto& [place, tally] : places) {
    json.object(place_name(place),
                [&json, tally = tally] { json.member("replicas", tally.replicas).member("ready", tally.ready); });
  }
}

void write_spread(JsonWriter& json, const Spread& spread) {
  json.member("replicas", spread.total.replicas).member("ready", spread.total.ready);
  json.object("zones", [&] { write_places(json, spread.zones); });
  json.object("regions", [&] { write_places(json, spread.regions); });
}

void write_control_plane(JsonWriter& json, const Topology& topology) {
  write_spread(json, topology.control_plane);
  json.member("quorum", topology.quorum()).member("survivesZoneLoss", topology.survives_zone_loss());
  json.array("nodes", [&] {
    for (const Node* node : topology.replicas) json.object([&] { write_node(json, *node); });
  });
}

void write_cluster(JsonWriter& json, const Meta& meta, const ClusterView& view) {
  const Topology topology = topology_of(view);
  write_identity(json, "Cluster", meta, view);
  json.object("controlPlane", [&] { write_control_plane(json, topology); });
  json.object("workers", [&] { write_spread(json, topology.workers); });
  json.array("pools", [&] {
    for (const auto& [name, pool] : view.scope.all<Pool>()) json.value(view.pool_id(name));
  });
  json.array("canaries", [&] {
    for (const auto& entry : view.scope.all<Canary>()) {
      json.object([&] { json.member("name", entry.first).member("available", entry.second.available); });
    }
  });
  json.array("steps", [&] {
    const auto* memory = view.scope.find<TopologyMemory>();
    if (memory == nullptr) return;
    for (const TopologyStep& step : memory->steps) json.value(step);
  });
}

bool write_listed_cluster(JsonWriter& json, FleetAt& fleet, const Listed& item) {
  const std::optional<Meta> meta = fleet.find_cluster(item.cluster);
  if (meta) write_cluster(json, *meta, fleet.cluster(item.cluster));
  return meta.has_value();
}

Response list_clusters(const Call& call) {
  StateList list{call};
  for (const ClusterId& cluster : list.fleet().cluster_ids(call.text("namespace"))) {
    const std::optional<Meta> meta = list.fleet().find_cluster(cluster);
    if (meta && call.wants_cluster(cluster)) list.add(*meta, {cluster, meta->name});
  }
  return list.reply(write_listed_cluster);
}

Response get_cluster(const Call& call) { return state_reply(call, "Cluster", write_listed_cluster); }

}  // namespace

Handlers cluster_routes() { return {{"listClusters", list_clusters}, {"getCluster", get_cluster}}; }

}  // namespace poolbook
