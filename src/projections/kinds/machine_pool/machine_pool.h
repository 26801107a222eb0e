#pragma once

// A Cluster API MachinePool. Its members are the provider IDs in `spec.providerIDList`, and its controller copies
// their Nodes to `status.nodeRefs`.

#include "projections/kinds/pool_kind.h"

namespace poolbook {

// Adds and retires Members, so that those of the list are the pool's provider IDs. This takes one pass over the pool.
void follow_provider_id_list(const Pool& pool, RuleContext& context);

// The Node of this name, if the pool lists its provider ID. The controller knows of no other Node of the pool.
[[nodiscard]] const Node* find_listed_node(const Pool& pool, std::string_view name, const Scope& cluster);
[[nodiscard]] inline Count listed_joined(const CurrentMembers& counts) {
  return counts.joined - counts.unlisted_joined;
}
[[nodiscard]] inline Count listed_ready(const CurrentMembers& counts) { return counts.ready - counts.unlisted_ready; }

// Each of these is defined in the file of its name, in `actions`.
extern const ActionRule<PoolSituation> set_node_refs, patch_node, delete_retired_node;

inline constexpr std::string_view machine_pool_controller = "the Cluster API MachinePool controller";

// Whether the controller attends to the pool's Nodes now. It does not for a pool that is being deleted, nor while an
// empty list of provider IDs may only mean that the provider has not written it yet. The run depends on the answer.
[[nodiscard]] bool attends_to_nodes(const PoolSituation& situation, RuleRun& run);

// The entries of the pool's `status.nodeRefs` that have this name, in their order.
[[nodiscard]] std::vector<NodeRefEntry> refs_of(const Pool& pool, std::string_view node, const Scope& cluster);

// Whether the reference is to this Node. A reference without a uid is known by its name alone.
[[nodiscard]] inline bool refers_to(const NodeRef& ref, const Node& node) {
  return ref.name == node.meta.name && (ref.uid.empty() || ref.uid == node.meta.uid);
}

}  // namespace poolbook
