// SetNodeRefs: the node references in a pool's status are not those of its Nodes.

#include <fmt/core.h>

#include <algorithm>

#include "projections/actions/catalog.h"
#include "projections/actions/node_work.h"

namespace poolbook {
namespace {

// In any order. A reference without a uid is known by its name alone.
bool status_is_right(const PoolSituation& situation) {
  const std::vector<NodeRef>& reported = situation.pool.reported.node_refs;
  if (reported.size() != situation.nodes.nodes.size()) return false;
  if (situation.refs_are_plainly_right()) return true;
  std::map<std::string_view, std::string_view> uids;
  for (const NodeRef& ref : reported) uids.emplace(ref.name, ref.uid);
  return std::ranges::all_of(situation.nodes.nodes, [&](const Node* node) {
    const auto ref = uids.find(node->meta.name);
    return ref != uids.end() && (ref->second.empty() || ref->second == node->meta.uid);
  });
}

std::vector<Need> stale_node_refs(const PoolSituation& situation) {
  const auto& [view, pool, nodes] = std::tie(situation.view, situation.pool, situation.nodes);
  if (!attends_to_nodes(situation) || nodes.no_available_nodes() || status_is_right(situation)) return {};
  std::vector<Need> needs;
  Need& need =
      needs.emplace_back(Need{.target = view.subject("MachinePool", pool.meta),
                              .pool = pool.meta.name,
                              .reason = "NodeRefsOutOfDate",
                              .message = fmt::format("the references in the status ({}) are not the pool's Nodes ({})",
                                                     pool.reported.node_refs.size(), nodes.joined()),
                              .cause = pool.meta.changed_by});
  std::vector<NodeRef>& refs = need.remedy.node_refs.emplace();
  refs.reserve(nodes.nodes.size());
  for (const Node* node : nodes.nodes) refs.push_back({node->meta.name, node->meta.uid});
  return needs;
}

Fate fate_of_node_refs(const Action& action, const PoolSituation& situation) {
  if (!situation.view.covered()) return Fate::unknown;
  const auto* memory = situation.view.scope.find<PoolMemory>(situation.pool.meta.name);
  const bool written_since = memory != nullptr && memory->refs_written_by > action.cause;
  return written_since && status_is_right(situation) ? Fate::done : Fate::lapsed;
}

}  // namespace

const ActionRule<PoolSituation> set_node_refs{"SetNodeRefs", usual_grace, stale_node_refs, fate_of_node_refs};

}  // namespace poolbook
