// MarkUnhealthy: a Machine is unhealthy, and its HealthCheckSucceeded condition does not say so yet.

#include "projections/health/actions/machine_actions.h"

namespace poolbook {
namespace {

std::vector<Need> unmarked_machines(const CheckSituation& situation, RuleRun& run) {
  std::vector<Need> needs;
  for (const Target* target : situation.unhealthy_targets(run)) {
    if (target->certain && !is_marked_unhealthy(*target->machine))
      needs.emplace_back(need_about(*target, situation.view)).remedy.false_condition = verdict_condition;
  }
  return needs;
}

Fate fate_of_mark(const Action& action, const CheckSituation& situation, RuleRun& /*run*/) {
  const auto* machine = situation.view.find<Machine>(action.target);
  if (machine == nullptr) return Fate::lapsed;
  if (is_marked_unhealthy(*machine)) return Fate::done;
  const auto target = situation.health.targets.find(machine->meta.name);
  return target == situation.health.targets.end() || target->second.certain ? Fate::lapsed : Fate::unknown;
}

}  // namespace

const ActionRule<CheckSituation> mark_unhealthy{
    {.name = "MarkUnhealthy", .controller = "the Cluster API health check controller"},
    {RuleInput::machines},
    unmarked_machines,
    fate_of_mark};

}  // namespace poolbook
