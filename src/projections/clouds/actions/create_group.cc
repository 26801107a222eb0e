// CreateGroup: every gate is open, and the cloud has no group of the pool's name.

#include <fmt/core.h>

#include "projections/clouds/actions/group_actions.h"

namespace poolbook {
namespace {

std::vector<Need> missing_group(const PoolSituation& situation, RuleRun& /*run*/) {
  if (!attends_to_group(situation) || situation.infrastructure.group != nullptr) return {};
  return {infrastructure_need(situation, "GroupNotFound",
                              fmt::format("the cloud has no group {}", situation.pool.infrastructure_name))};
}

Fate fate_of_new_group(const Action& /*action*/, const PoolSituation& situation, RuleRun& /*run*/) {
  return fate_in_cloud(situation, situation.infrastructure.group != nullptr);
}

}  // namespace

const ActionRule<PoolSituation> create_group{provider_action("CreateGroup"), group_inputs, missing_group,
                                             fate_of_new_group};

}  // namespace poolbook
