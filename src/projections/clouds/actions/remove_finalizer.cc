// RemoveFinalizer: an infrastructure pool is being deleted, and its group is gone.

#include "projections/clouds/actions/group_actions.h"

namespace poolbook {
namespace {

std::vector<Need> spent_finalizer(const PoolSituation& situation, RuleRun& /*run*/) {
  if (!has_provider_work(situation) || situation.infrastructure.gate != gate::no_group ||
      !has_provider_finalizer(situation))
    return {};
  return {infrastructure_need(situation, std::string{gate::no_group},
                              "the group is gone, so the provider's own finalizer can go",
                              {.finalizer = std::string{cloud_provider_of(situation.pool)->finalizer}})};
}

Fate fate_of_removed_finalizer(const Action& /*action*/, const PoolSituation& situation, RuleRun& /*run*/) {
  return fate_in_cloud(situation, !has_provider_finalizer(situation));
}

}  // namespace

// The provider notices that the group is gone only when it next looks.
const ActionRule<PoolSituation> remove_finalizer{provider_action("RemoveFinalizer"), group_inputs, spent_finalizer,
                                                 fate_of_removed_finalizer};

}  // namespace poolbook
