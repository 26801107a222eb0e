// MarkUnhealthy: a Machine is unhealthy, and its HealthCheckSucceeded condition does not say so yet.

#include <algorithm>

#include "projections/actions/catalog.h"
#include "projections/actions/machine_work.h"

namespace poolbook {
namespace {

constexpr std::string_view verdict_condition = "HealthCheckSucceeded";

bool is_marked(const Machine& machine) {
  const Condition* condition = find_condition(machine.conditions, verdict_condition);
  return condition != nullptr && condition->status == "False";
}

std::vector<Need> unmarked_machines(const CheckSituation& situation) {
  std::vector<Need> needs;
  for (const Target& target : situation.health.targets) {
    if (!target.certain || target.judgement.verdict != Verdict::unhealthy || is_marked(*target.machine)) continue;
    needs.emplace_back(need_about(target, situation.view)).remedy.false_condition = verdict_condition;
  }
  return needs;
}

Fate fate_of_mark(const Action& action, const CheckSituation& situation) {
  const auto* machine = situation.view.find<Machine>(action.target);
  if (machine != nullptr && is_marked(*machine)) return Fate::done;
  const auto target = std::ranges::find(situation.health.targets, machine, &Target::machine);
  return target == situation.health.targets.end() || target->certain ? Fate::lapsed : Fate::unknown;
}

}  // namespace

const ActionRule<CheckSituation> mark_unhealthy{"MarkUnhealthy", usual_grace, unmarked_machines, fate_of_mark};

}  // namespace poolbook
