#include "projections/planned_removals.h"

#include "projections/node_refs.h"

namespace poolbook {

bool PlannedRemovals::includes(const Machine& machine) {
  const Scope& scope = view_.scope;
  const auto* cluster = scope.find<Cluster>(view_.name.name);
  if (cluster != nullptr && cluster->meta.deleting_since) return true;
  const bool lost_its_node = !machine.node.empty() && scope.find<Node>(machine.node) == nullptr;
  if (lost_its_node && machine.marked_for_deletion) return true;

  const auto* pool = scope.find<Pool>(pool_of(machine, scope));
  if (pool == nullptr) return lost_its_node && !machine.pool.empty();  // It has outlasted its pool.
  const auto* member = scope.find<Member>(member_key(pool->meta.name, machine.provider_id));
  if (pool->meta.deleting_since || (member != nullptr && member->retired_at)) return true;
  if (!lost_its_node || member == nullptr) return false;
  // The provider has not yet taken it off the list.
  return member->drained_since || is_outdated(*pool, Node{.version = member->version}) || has_all_its_nodes(*pool);
}

bool PlannedRemovals::has_all_its_nodes(const Pool& pool) {
  const auto [known, is_new] = full_pools_.try_emplace(&pool);
  if (is_new) known->second = pool.replicas && resolve_nodes(pool, view_).joined() >= *pool.replicas;
  return known->second;
}

}  // namespace poolbook
