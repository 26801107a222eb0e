// OrphanNode: a pool's Node outlives its instance, its Machine or its pool.

#include <fmt/core.h>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

struct Orphan {
  std::string_view what_ended;
  std::string pool;
  Sequence shown_by;
};

std::optional<Orphan> orphan_of(const Node& node, const Scope& cluster) {
  std::optional<Orphan> orphan;
  for (const Member* member : cluster.members_with(node.provider_id)) {
    // A Node that is Ready has something behind it, whatever the cloud once said.
    if (member->ended_at && !node.ready)
      return Orphan{"the cloud terminated its instance", member->pool, member->ended_by};
    if (!member->retired_at) return std::nullopt;
    orphan = {"its instance left the pool", member->pool, member->changed_by};
  }
  if (orphan || node.owner.kind != "MachinePool") return orphan;
  // A recording may hold only some of a cluster's pools.
  if (cluster.find<Pool>(node.owner.name) == nullptr && node.ready) return std::nullopt;
  return Orphan{"no pool lists its instance any more", node.owner.name, {}};
}

// The only Nodes that can be orphans, by name.
std::map<std::string_view, const Node*> possible_orphans(const Scope& cluster) {
  std::map<std::string_view, const Node*> nodes = cluster.unlisted_nodes();
  for (const auto& [name, pool] : cluster.all<Pool>()) {
    for (const Member* member : cluster.leaving_members(name)) {
      if (!member->ended_at) continue;
      for (const Node* node : cluster.nodes_with(member->provider_id)) nodes.emplace(node->meta.name, node);
    }
  }
  return nodes;
}

Symptoms examine_orphans(const ClusterSituation& situation, Inquiry& /*inquiry*/) {
  const ClusterView& view = situation.view;
  if (!view.covered()) return std::nullopt;
  std::vector<Symptom> symptoms;
  for (const auto& [name, node] : possible_orphans(view.scope)) {
    std::optional<Orphan> orphan = orphan_of(*node, view.scope);
    if (!orphan) continue;
    symptoms.push_back(
        {.subject = view.subject("Node", node->meta),
         .summary = fmt::format("Node {} is still there, though {}. Delete it once you know that the instance is gone.",
                                name, orphan->what_ended),
         .evidence = {node->meta.changed_by, orphan->shown_by},
         .pool = std::move(orphan->pool)});
  }
  return symptoms;
}

}  // namespace

const FindingRule<ClusterSituation> orphan_node{{"OrphanNode", Severity::warning, "10m"}, examine_orphans};

}  // namespace poolbook
