// SyncReplicasFromGroup: something else scales the group, and the pool's replicas have not followed.

#include <fmt/core.h>

#include "projections/actions/catalog.h"
#include "projections/actions/provider_work.h"

namespace poolbook {
namespace {

std::vector<Need> replicas_behind_group(const PoolSituation& situation) {
  const Pool& pool = situation.pool;
  const CloudGroup* group = situation.infrastructure.group;
  if (!attends_to_group(situation) || !pool.replicas_managed_externally || group == nullptr || !group->desired_size ||
      pool.replicas == group->desired_size)
    return {};
  return {{.target = situation.view.subject("MachinePool", pool.meta),
           .pool = pool.meta.name,
           .reason = "ReplicasManagedExternally",
           .message = fmt::format("the group's desired capacity is {}", *group->desired_size),
           .cause = group->meta.changed_by}};
}

Fate fate_of_sync(const Action& /*action*/, const PoolSituation& situation) {
  const Pool& pool = situation.pool;
  const CloudGroup* group = situation.infrastructure.group;
  return fate_in_cloud(situation, group != nullptr && pool.replicas == group->desired_size &&
                                      pool.meta.changed_by > group->meta.changed_by);
}

}  // namespace

const ActionRule<PoolSituation> sync_replicas_from_group{"SyncReplicasFromGroup", cloud_grace, replicas_behind_group,
                                                         fate_of_sync};

}  // namespace poolbook
