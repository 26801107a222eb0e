// PatchNode: a pool's Node does not name the pool as its owner, or still has the taint that it started with.

#include "projections/kinds/machine_pool/machine_pool.h"

namespace poolbook {
namespace {

NodeOwner owner_for(const Pool& pool) {
  return {.cluster_name = pool.cluster, .cluster_namespace = pool.meta.ns, .kind = pool.kind, .name = pool.meta.name};
}

bool is_patched(const Node& node, const NodeOwner& owner) {
  return node.owner == owner && !has_taint(node, startup_taint);
}

std::vector<Need> unpatched_nodes(const PoolSituation& situation, RuleRun& run) {
  if (!attends_to_nodes(situation, run)) return {};
  const NodeOwner owner = owner_for(situation.pool);
  std::vector<Need> needs;
  for (const Node* node : situation.nodes(run)) {
    if (is_patched(*node, owner) || find_listed_node(situation.pool, node->meta.name, situation.view.scope) == nullptr)
      continue;
    NodePatch patch{.owner = owner, .taints = node->taints};
    const bool tainted =
        std::erase_if(patch.taints, [](const Taint& taint) { return taint.key == startup_taint; }) != 0;
    needs.push_back({.target = situation.view.subject(*node),
                     .pool = situation.key,
                     .reason = tainted ? "NodeUninitialized" : "OwnerAnnotationsDiffer",
                     .message = tainted ? "the Node still has the uninitialized taint"
                                        : "the Node's annotations do not name its pool",
                     .remedy = {.node_patch = std::move(patch)},
                     .cause = node->meta.changed_by});
  }
  return needs;
}

Fate fate_of_patch(const Action& action, const PoolSituation& situation, RuleRun& /*run*/) {
  if (!situation.view.covered()) return Fate::unknown;
  const auto* node = situation.view.find<Node>(action.target);
  return node != nullptr && is_patched(*node, owner_for(situation.pool)) ? Fate::done : Fate::lapsed;
}

}  // namespace

const ActionRule<PoolSituation> patch_node{{.name = "PatchNode", .controller = machine_pool_controller},
                                           {RuleInput::nodes, RuleInput::pool},
                                           unpatched_nodes,
                                           fate_of_patch};

}  // namespace poolbook
