// RemediateMachine: a Machine is unhealthy, the limit allows remediation, and it is not being deleted yet.

#include "projections/health/actions/machine_actions.h"

namespace poolbook {
namespace {

std::vector<Need> machines_to_remediate(const CheckSituation& situation, RuleRun& run) {
  const Health& health = situation.health;
  run.depends_on(health.certain);
  run.depends_on(health.remediation_allowed());
  if (!health.certain || !health.remediation_allowed()) return {};
  std::vector<Need> needs;
  for (const Target* target : situation.unhealthy_targets(run)) needs.push_back(need_about(*target, situation.view));
  return needs;
}

Fate fate_of_remediation(const Action& action, const CheckSituation& situation, RuleRun& /*run*/) {
  const auto* machine = situation.view.find<Machine>(action.target);
  if (machine == nullptr || machine->meta.deleting_since) return Fate::done;
  return situation.health.certain ? Fate::lapsed : Fate::unknown;
}

}  // namespace

// No controller remediates a pool's Machines, and UnhealthyNotRemediated tells of those.
const ActionRule<CheckSituation> remediate_machine{{.name = "RemediateMachine", .grace = std::chrono::minutes{10}},
                                                   {RuleInput::machines},
                                                   machines_to_remediate,
                                                   fate_of_remediation};

}  // namespace poolbook
