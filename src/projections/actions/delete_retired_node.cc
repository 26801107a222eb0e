// DeleteRetiredNode: a Node is still there though its provider ID has left the pool.

#include <fmt/core.h>

#include "projections/actions/catalog.h"
#include "projections/actions/node_work.h"

namespace poolbook {
namespace {

// The pool's former Nodes that we saw leave, and those that its status refers to, which may have left before the log
// began.
std::map<std::string_view, const Node*> candidates(const PoolSituation& situation) {
  const Pool& pool = situation.pool;
  const Scope& cluster = situation.view.scope;
  std::map<std::string_view, const Node*> nodes;
  const auto consider = [&](const NodeRef& ref) {
    const auto* node = cluster.find<Node>(ref.name);
    if (node == nullptr || node->provider_id.empty() || !(ref.uid.empty() || ref.uid == node->meta.uid)) return;
    const auto* member = cluster.find<Member>(member_key(pool.meta.name, node->provider_id));
    if (member == nullptr || member->retired_at) nodes.emplace(node->meta.name, node);
  };
  for (const Member* member : cluster.leaving_members(pool.meta.name)) {
    if (member->retired_at && member->node) consider(*member->node);
  }
  for (const NodeRef* ref : situation.doubtful) consider(*ref);
  return nodes;
}

std::vector<Need> retired_nodes(const PoolSituation& situation) {
  if (!attends_to_nodes(situation)) return {};
  std::vector<Need> needs;
  for (const auto& [name, node] : candidates(situation)) {
    if (!pools_listing(node->provider_id, situation.view.scope).empty()) continue;  // It moved to another pool.
    needs.push_back({.target = situation.view.subject("Node", node->meta),
                     .pool = situation.pool.meta.name,
                     .reason = "ProviderIDRetired",
                     .message = fmt::format("{} is no longer in the pool's list", node->provider_id),
                     .cause = situation.pool.meta.changed_by});
  }
  return needs;
}

Fate fate_of_retired_node(const Action& action, const PoolSituation& situation) {
  if (!situation.view.covered()) return Fate::unknown;
  return situation.view.find<Node>(action.target) == nullptr ? Fate::done : Fate::lapsed;
}

}  // namespace

const ActionRule<PoolSituation> delete_retired_node{"DeleteRetiredNode", usual_grace, retired_nodes,
                                                    fate_of_retired_node};

}  // namespace poolbook
