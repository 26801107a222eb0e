// UpdateGroup: the cloud's group departs from what its pool asks for.

#include <fmt/ranges.h>

#include <algorithm>

#include "projections/clouds/actions/group_actions.h"

namespace poolbook {
namespace {

std::vector<Need> drifted_group(const PoolSituation& situation, RuleRun& /*run*/) {
  const Infrastructure& infrastructure = situation.infrastructure;
  if (!attends_to_group(situation) || infrastructure.group == nullptr || infrastructure.group->being_deleted ||
      infrastructure.drift.empty())
    return {};
  return {infrastructure_need(situation, "Drift",
                              fmt::format("the group differs in {}", fmt::join(infrastructure.drift, ", ")),
                              {.fields = {infrastructure.drift.begin(), infrastructure.drift.end()}})};
}

// It lapses if the spec was changed to match the group instead.
Fate fate_of_update(const Action& /*action*/, const PoolSituation& situation, RuleRun& /*run*/) {
  const Infrastructure& infrastructure = situation.infrastructure;
  if (infrastructure.group == nullptr) return fate_in_cloud(situation, false);
  const Sequence spec_changed_by = std::max(situation.pool.meta.changed_by, infrastructure.object->meta.changed_by);
  return fate_in_cloud(situation,
                       infrastructure.drift.empty() && infrastructure.group->meta.changed_by > spec_changed_by);
}

}  // namespace

const ActionRule<PoolSituation> update_group{provider_action("UpdateGroup"), group_inputs, drifted_group,
                                             fate_of_update};

}  // namespace poolbook
