// CreateLaunchTemplate: every gate is open, and the status names no launch template.

#include "projections/clouds/actions/group_actions.h"

namespace poolbook {
namespace {

std::vector<Need> missing_launch_template(const PoolSituation& situation, RuleRun& /*run*/) {
  if (!attends_to_group(situation) || !situation.infrastructure.object->launch_template_id.empty()) return {};
  return {infrastructure_need(situation, "LaunchTemplateNotFound", "the status names no launch template")};
}

Fate fate_of_launch_template(const Action& /*action*/, const PoolSituation& situation, RuleRun& /*run*/) {
  const InfraPool* object = situation.infrastructure.object;
  return fate_in_cloud(situation, object != nullptr && !object->launch_template_id.empty());
}

}  // namespace

const ActionRule<PoolSituation> create_launch_template{provider_action("CreateLaunchTemplate"), group_inputs,
                                                       missing_launch_template, fate_of_launch_template};

}  // namespace poolbook
