#include "query/pool_diff.h"

#include <fmt/core.h>

#include "codec/cloud_groups.h"
#include "model/errors.h"
#include "projections/clouds/infrastructure.h"
#include "projections/members.h"
#include "store/index/event_index.h"

namespace poolbook {
namespace {

// A pool at one of the two moments.
struct ComparedPool {
  PoolDiff::Side side;
  std::map<NodeRef, Node> nodes;
  std::optional<ObjectId> infrastructure;
  std::optional<ObjectId> group;
};

ComparedPool pool_to_compare(const ReadSnapshot& snapshot, const PoolId& id, Timestamp time) {
  FleetAt fleet{snapshot, moment_at(snapshot, time)};
  ComparedPool compared{.side = {.as_of = fleet.as_of()}};
  if (id.cluster.empty() && !version_until(snapshot, object_id_of(id), fleet.moment().seq)) return compared;
  const ClusterView view = fleet.cluster(fleet.cluster_of(object_id_of(id)));
  const auto* pool = view.scope.find<Pool>(id.key());
  if (pool == nullptr || pool->id() != id) return compared;
  const PoolNodes nodes = resolve_nodes(*pool, view);
  for (const Node* node : nodes.nodes) compared.nodes.emplace(NodeRef{node->meta.name, node->meta.uid}, *node);
  compared.side = {fleet.as_of(view.name), true, std::ssize(compared.nodes), nodes.ready};
  if (pool->infrastructure_name.empty()) return compared;
  compared.infrastructure = cluster_api_id(pool->infrastructure_kind, {id.ns, pool->infrastructure_name});
  compared.infrastructure->group = "infrastructure.cluster.x-k8s.io";
  fleet.load_infrastructure(*pool);
  if (const CloudGroup* group = assess_infrastructure(*pool, view).group)
    compared.group = cloud_group_id(group->source, group->meta.name);
  return compared;
}

void add_field_changes(const ReadSnapshot& snapshot, const std::optional<ObjectId>& id, PoolDiff& diff) {
  if (!id) return;
  const auto json_at = [&](const PoolDiff::Side& side) {
    const Data data = object_at(snapshot, *id, side.as_of.moment.seq);
    return data ? *data : "null";
  };
  const JsonDocument before{json_at(diff.from)};
  const JsonDocument after{json_at(diff.to)};
  for (FieldChange& change : field_changes(before.root(), after.root()))
    diff.fields.emplace_back(*id, std::move(change));
}

void add_node_changes(const ComparedPool& from, const ComparedPool& to, PoolDiff& diff) {
  const auto compared_fields = [](const Node& node) {
    return std::tie(node.provider_id, node.ready, node.version, node.zone, node.cordoned);
  };
  for (const auto& [ref, node] : to.nodes) {
    const auto earlier = from.nodes.find(ref);
    if (earlier == from.nodes.end()) {
      diff.nodes_added.push_back(node);
    } else if (compared_fields(earlier->second) != compared_fields(node)) {
      diff.nodes_changed.emplace_back(earlier->second, node);
    }
  }
  for (const auto& [ref, node] : from.nodes) {
    if (!to.nodes.contains(ref)) diff.nodes_removed.push_back(node);
  }
}

}  // namespace

PoolDiff diff_pool(const ReadSnapshot& snapshot, const PoolId& pool, const TimeRange& range,
                   const Visibility& visible) {
  if (!range.from) throw InputError("give 'from', the moment to compare with");
  const Timestamp end = range.to.value_or(std::max(*range.from, snapshot.head().clock));
  const ComparedPool from = pool_to_compare(snapshot, pool, *range.from);
  const ComparedPool to = pool_to_compare(snapshot, pool, end);
  if (!from.side.exists && !to.side.exists) {
    throw NotFoundError(fmt::format("{} {} existed neither at {} nor at {}", pool.kind, pool.text(),
                                    format_time(*range.from), format_time(end)));
  }
  PoolDiff diff{WindowCoverageReader{snapshot, range.window()}.of_object(object_id_of(pool)), from.side, to.side};
  diff.coverage.covered = diff.coverage.covered && from.side.as_of.covered && to.side.as_of.covered;
  add_field_changes(snapshot, object_id_of(pool), diff);
  add_field_changes(snapshot, from.infrastructure, diff);
  if (to.infrastructure != from.infrastructure) add_field_changes(snapshot, to.infrastructure, diff);
  // A group's description has no namespace, so it is only for callers who see the whole fleet.
  if (visible.is_whole()) add_field_changes(snapshot, to.group ? to.group : from.group, diff);
  add_node_changes(from, to, diff);
  return diff;
}

}  // namespace poolbook
