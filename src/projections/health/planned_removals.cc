#include "projections/health/planned_removals.h"

#include "projections/members.h"

namespace poolbook {
namespace {

Removal::Planned plan_for(const Machine& machine, const Pool* pool, const ClusterView& view) {
  using enum Removal::Planned;
  const bool lost_its_node = !machine.node.empty() && view.scope.find<Node>(machine.node) == nullptr;
  if (view.is_being_deleted() || (lost_its_node && machine.marked_for_deletion)) return yes;
  if (machine.pool.kind() != machine_pool_kind) return no;  // Any other pool deletes the Machine first.
  if (pool == nullptr) return lost_its_node && !machine.pool.empty() ? yes : no;  // It has outlasted its pool.
  const Member* member = find_member(pool->key(), machine.provider_id, view.scope);
  if (pool->meta.deleting_since || (member != nullptr && member->retired_at)) return yes;
  if (!lost_its_node || member == nullptr) return no;
  // The provider has not yet taken it off the list.
  return member->drained_since || is_outdated(*pool, member->version) ? yes : if_pool_has_all_its_nodes;
}

}  // namespace

Removal removal_of(const Machine& machine, const ClusterView& view) {
  const PoolKey pool = pool_of(machine, view.scope);
  return {plan_for(machine, view.scope.find<Pool>(pool), view), pool};
}

bool is_planned(const Removal& removal, const ClusterView& view) {
  if (removal.planned != Removal::Planned::if_pool_has_all_its_nodes) return removal.planned == Removal::Planned::yes;
  const auto* pool = view.scope.find<Pool>(removal.pool);
  return pool != nullptr && pool->replicas && view.scope.index().counts_of(removal.pool).joined >= *pool->replicas;
}

}  // namespace poolbook
