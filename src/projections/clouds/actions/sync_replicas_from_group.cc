// SyncReplicasFromGroup: something else scales the group, and the pool's replicas have not followed.

#include <fmt/core.h>

#include "projections/clouds/actions/group_actions.h"

namespace poolbook {
namespace {

std::vector<Need> replicas_behind_group(const PoolSituation& situation, RuleRun& /*run*/) {
  const Pool& pool = situation.pool;
  const CloudGroup* group = situation.infrastructure.group;
  if (!attends_to_group(situation) || !pool.replicas_managed_externally || group == nullptr || !group->desired_size ||
      pool.replicas == group->desired_size)
    return {};
  return {{.target = situation.view.subject(pool),
           .pool = pool.meta.name,
           .reason = "ReplicasManagedExternally",
           .message = fmt::format("the group's desired capacity is {}", *group->desired_size),
           .cause = group->meta.changed_by}};
}

Fate fate_of_sync(const Action& /*action*/, const PoolSituation& situation, RuleRun& /*run*/) {
  const Pool& pool = situation.pool;
  const CloudGroup* group = situation.infrastructure.group;
  return fate_in_cloud(situation, group != nullptr && pool.replicas == group->desired_size &&
                                      pool.meta.changed_by > group->meta.changed_by);
}

}  // namespace

const ActionRule<PoolSituation> sync_replicas_from_group{provider_action("SyncReplicasFromGroup"), group_inputs,
                                                         replicas_behind_group, fate_of_sync};

}  // namespace poolbook
