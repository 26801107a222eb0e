#include <fmt/core.h>

#include <map>

#include "codec/cloud_groups.h"
#include "codec/field_changes.h"
#include "http/routes.h"
#include "http/state_lists.h"
#include "http/window_json.h"
#include "model/errors.h"
#include "projections/node_refs.h"
#include "projections/providers/provider.h"
#include "store/index/event_index.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

// A pool at one of the two moments.
struct PoolSide {
  Moment moment;
  bool covered = false;
  std::optional<Pool> pool;
  Count ready = 0;
  std::map<NodeRef, Node> nodes;
  std::optional<ObjectId> group;
};

PoolSide side_at(const Call& call, Timestamp time) {
  FleetAt fleet{call.reading, moment_at(call.reading, time)};
  PoolSide side{.moment = fleet.moment(), .covered = fleet.covers(SourceId::management())};
  if (!version_until(call.reading, object_id_of(call.pool()), side.moment.seq)) return side;
  const ClusterId cluster = fleet.cluster_of(object_id_of(call.pool()));
  const ClusterView view = fleet.cluster(cluster);
  const auto* pool = view.scope.find<Pool>(call.name().name);
  if (pool == nullptr) return side;
  const PoolNodes nodes = resolve_nodes(*pool, view);
  side.covered = side.covered && fleet.covers(cluster);
  side.pool = *pool;
  fleet.load_infrastructure(*pool);
  // A group's description has no namespace, so it is only for those who see all.
  if (const CloudGroup* group = assess_infrastructure(*pool, view).group; group != nullptr && call.visible.is_whole())
    side.group = cloud_group_id(group->source, group->meta.name);
  side.ready = nodes.ready;
  for (const Node* node : nodes.nodes) side.nodes.emplace(NodeRef{node->meta.name, node->meta.uid}, *node);
  return side;
}

void write_side(JsonWriter& json, const PoolSide& side) {
  json.member("at", side.moment.time).member("seq", side.moment.seq).member("covered", side.covered);
  json.member("exists", side.pool.has_value());
  json.member("joined", side.nodes.size()).member("ready", side.ready);
}

// The object's JSON, which is `null` if it did not exist.
std::string object_at(const ReadSnapshot& reading, const ObjectId& id, Moment moment) {
  const std::optional<VersionEntry> version = version_until(reading, id, moment.seq);
  if (!version) return "null";
  const Event event = LogReader{reading}.event(version->seq);
  return event.envelope.type == EventType::object_deleted ? "null" : *event.data;
}

// The pool, and the infrastructure pool and the cloud group that it has at either moment.
std::vector<ObjectId> objects_of(const QualifiedName& name, const PoolSide& from, const PoolSide& to) {
  std::vector<ObjectId> objects{cluster_api_id(machine_pool_kind, name)};
  for (const PoolSide* side : {&from, &to}) {
    if (!side->pool) continue;
    ObjectId id = cluster_api_id(side->pool->infrastructure_kind, {name.ns, side->pool->infrastructure_name});
    id.group = "infrastructure.cluster.x-k8s.io";
    if (id != objects.back()) objects.push_back(std::move(id));
  }
  if (const std::optional<ObjectId>& group = to.group ? to.group : from.group) objects.push_back(*group);
  return objects;
}

void write_field_changes(JsonWriter& json, const ReadSnapshot& reading, const ObjectId& id, Moment from, Moment to) {
  const JsonDocument before{object_at(reading, id, from)};
  const JsonDocument after{object_at(reading, id, to)};
  for (const FieldChange& change : field_changes(before.root(), after.root())) {
    json.object([&] {
      json.member("kind", id.kind).member("name", id.name).member("field", change.field);
      json.member("old", RawJson{change.old_json}).member("new", RawJson{change.new_json});
    });
  }
}

void write_nodes_only_in(JsonWriter& json, const PoolSide& side, const PoolSide& other) {
  for (const auto& entry : side.nodes) {
    if (!other.nodes.contains(entry.first)) json.object([&] { write_node(json, entry.second); });
  }
}

void write_changed_nodes(JsonWriter& json, const PoolSide& from, const PoolSide& to) {
  const auto shown = [](const Node& node) { return json_object([&](JsonWriter& out) { write_node(out, node); }); };
  for (const auto& entry : to.nodes) {
    const auto earlier = from.nodes.find(entry.first);
    if (earlier == from.nodes.end()) continue;
    const std::string before = shown(earlier->second);
    const std::string after = shown(entry.second);
    if (before == after) continue;
    json.object(
        [&] { json.member("name", entry.first.name).member("old", RawJson{before}).member("new", RawJson{after}); });
  }
}

Response diff_pool(const Call& call) {
  if (!call.text("from")) throw InputError("give 'from', the moment to compare with");
  const Window window = call.window();
  const PoolSide from = side_at(call, window.from);
  const PoolSide to = side_at(call, call.text("to") ? window.to : std::max(window.from, call.reading.head().clock));
  if (!from.pool && !to.pool) {
    throw NotFoundError(fmt::format("MachinePool {} existed neither at {} nor at {}", call.name().text(),
                                    format_time(from.moment.time), format_time(to.moment.time)));
  }
  WindowCoverage coverage = WindowCoverageReader{call.reading, window}.of_object(object_id_of(call.pool()));
  coverage.covered = coverage.covered && from.covered && to.covered;
  return json_reply([&](JsonWriter& json) {
    write_coverage(json.member("pool", call.name().text()), coverage);
    json.object("from", [&] { write_side(json, from); }).object("to", [&] { write_side(json, to); });
    json.array("fields", [&] {
      for (const ObjectId& id : objects_of(call.name(), from, to))
        write_field_changes(json, call.reading, id, from.moment, to.moment);
    });
    json.array("nodesAdded", [&] { write_nodes_only_in(json, to, from); });
    json.array("nodesRemoved", [&] { write_nodes_only_in(json, from, to); });
    json.array("nodesChanged", [&] { write_changed_nodes(json, from, to); });
  });
}

}  // namespace

Handlers diff_routes() { return {{"diffPool", diff_pool}}; }

}  // namespace poolbook
