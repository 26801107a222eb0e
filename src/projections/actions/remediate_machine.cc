// RemediateMachine: a Machine is unhealthy, the limit allows remediation, and it is not being deleted yet.

#include "projections/actions/catalog.h"
#include "projections/actions/machine_work.h"

namespace poolbook {
namespace {

std::vector<Need> machines_to_remediate(const CheckSituation& situation) {
  if (!situation.health.certain || !situation.health.remediation_allowed()) return {};
  std::vector<Need> needs;
  for (const Target& target : situation.health.targets) {
    if (target.judgement.verdict == Verdict::unhealthy) needs.push_back(need_about(target, situation.view));
  }
  return needs;
}

Fate fate_of_remediation(const Action& action, const CheckSituation& situation) {
  const auto* machine = situation.view.find<Machine>(action.target);
  if (machine == nullptr || machine->meta.deleting_since) return Fate::done;
  return situation.health.certain ? Fate::lapsed : Fate::unknown;
}

}  // namespace

const ActionRule<CheckSituation> remediate_machine{"RemediateMachine", std::chrono::minutes{10}, machines_to_remediate,
                                                   fate_of_remediation};

}  // namespace poolbook
