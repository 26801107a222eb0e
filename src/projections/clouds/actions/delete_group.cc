// DeleteGroup: an infrastructure pool is being deleted, and its group is still there.

#include "projections/clouds/actions/group_actions.h"

namespace poolbook {
namespace {

std::vector<Need> abandoned_group(const PoolSituation& situation, RuleRun& /*run*/) {
  if (!has_provider_work(situation) || situation.infrastructure.gate != gate::deleting ||
      !situation.infrastructure.is_known())
    return {};
  return {infrastructure_need(situation, "PoolDeleting", "the pool is being deleted, and its group is still there")};
}

Fate fate_of_old_group(const Action& /*action*/, const PoolSituation& situation, RuleRun& /*run*/) {
  const Infrastructure& infrastructure = situation.infrastructure;
  if (infrastructure.gate == gate::deletion_in_progress) return Fate::unknown;  // It is the cloud's turn.
  return fate_in_cloud(situation, infrastructure.object == nullptr || infrastructure.gate == gate::no_group);
}

}  // namespace

const ActionRule<PoolSituation> delete_group{provider_action("DeleteGroup"), group_inputs, abandoned_group,
                                             fate_of_old_group};

}  // namespace poolbook
