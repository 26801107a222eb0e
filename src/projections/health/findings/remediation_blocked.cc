// RemediationBlocked: a Machine is unhealthy, and its check's limit forbids remediation.

#include <fmt/core.h>

#include <algorithm>

#include "projections/engine/finding_rule.h"
#include "projections/engine/groups.h"
#include "projections/health/planned_removals.h"

namespace poolbook {
namespace {

// Unhealthy Machines that are alike in all that this rule asks.
struct UnhealthyKind {
  Removal removal;
  bool lacks_node = false;
  friend auto operator<=>(const UnhealthyKind&, const UnhealthyKind&) = default;
};

const std::map<UnhealthyKind, NameSet>& follow_unhealthy(const CheckSituation& situation, FindingContext& finding) {
  auto& unhealthy = finding.working_set<Groups<UnhealthyKind>>();
  for (const std::string_view name : finding.changed_subjects()) unhealthy.set(name, std::nullopt);
  for (const Target* target : situation.unhealthy_targets(finding)) {
    unhealthy.set(target->machine->meta.name, UnhealthyKind{removal_of(*target->machine, situation.view),
                                                            target->judgement.reason == "NodeNotFound"});
  }
  return unhealthy.groups();
}

Symptoms examine_limit(const CheckSituation& situation, FindingContext& finding) {
  const Health& health = situation.health;
  const auto& groups = follow_unhealthy(situation, finding);
  if (!health.certain) return std::nullopt;
  if (health.remediation_allowed() || situation.view.is_paused(situation.check.meta)) return no_symptoms;

  std::vector<const NameSet*> unplanned;
  std::map<PoolKey, Count> by_pool;
  Count unhealthy = 0;
  bool only_lack_nodes = true;
  for (const auto& [kind, machines] : groups) {
    if (is_planned(kind.removal, situation.view)) continue;
    unplanned.push_back(&machines);
    unhealthy += std::ssize(machines);
    if (!kind.removal.pool.empty()) by_pool[kind.removal.pool] += std::ssize(machines);
    only_lack_nodes = only_lack_nodes && kind.lacks_node;
  }
  if (unhealthy == 0) return no_symptoms;

  Symptom symptom{.subject = finding.owner, .evidence = {situation.check.meta.changed_by}};
  if (!by_pool.empty())
    symptom.pool = std::ranges::max_element(by_pool, {}, [](const auto& pool) { return pool.second; })->first;
  // The management cluster may yet show that they were meant to go.
  if (only_lack_nodes) symptom.wait = std::max(finding.duration("after"), finding.duration("nodeGoneAfter"));
  symptom.summary = fmt::format(
      "{} of {} targets are not healthy, {} of them past their timeout, and the limit {} allows {} to {}. Nothing is "
      "replaced until you repair or delete some.",
      health.not_healthy(), health.targets.size(), unhealthy, health.limit_spec, health.min_unhealthy,
      health.max_unhealthy);
  symptom.describe = [&health, unplanned](Symptom& opening) {
    for (const NameSet* machines : unplanned) {
      for (const std::string& name : *machines) opening.evidence.push_back(health.targets.at(name).judgement.cause);
    }
  };
  return one_symptom(std::move(symptom));
}

}  // namespace

extern const FindingRule remediation_blocked{
    .type = {"RemediationBlocked", Severity::warning, "0s", {{"nodeGoneAfter", "1m"}}},
    .inputs = {RuleInput::machines, RuleInput::pool},
    .examine_check = examine_limit};

}  // namespace poolbook
