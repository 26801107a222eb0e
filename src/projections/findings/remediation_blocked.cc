// RemediationBlocked: a Machine is unhealthy, and its check's limit forbids remediation.

#include <fmt/core.h>

#include <algorithm>

#include <algorithm>

#include "projections/findings/catalog.h"
#include "projections/planned_removals.h"

namespace poolbook {
namespace {

Symptoms examine_limit(const CheckSituation& situation, Inquiry& inquiry) {
  const Health& health = situation.health;
  if (!health.certain) return std::nullopt;
  if (health.remediation_allowed() || situation.view.is_paused(situation.check.meta)) return no_symptoms;
  Symptom symptom{.subject = inquiry.owner(), .evidence = {situation.check.meta.changed_by}};
  PlannedRemovals planned{situation.view};
  Count unhealthy = 0;
  std::map<std::string, Count> by_pool;
  bool only_lack_nodes = true;
  for (const Target& target : health.targets) {
    if (target.judgement.verdict != Verdict::unhealthy || planned.includes(*target.machine)) continue;
    only_lack_nodes = only_lack_nodes && target.judgement.reason == "NodeNotFound";
    ++unhealthy;
    if (std::string pool = pool_of(*target.machine, situation.view.scope); !pool.empty()) ++by_pool[std::move(pool)];
    symptom.evidence.push_back(target.judgement.cause);
  }
  if (unhealthy == 0) return no_symptoms;
  if (!by_pool.empty())
    symptom.pool = std::ranges::max_element(by_pool, {}, [](const auto& pool) { return pool.second; })->first;
  // The management cluster may yet show that they were meant to go.
  if (only_lack_nodes) symptom.wait = std::max(inquiry.duration("after"), inquiry.duration("nodeGoneAfter"));
  symptom.summary = fmt::format(
      "{} of {} targets are not healthy, {} of them past their timeout, and the limit {} allows {} to {}. Nothing is "
      "replaced until you repair or delete some.",
      health.not_healthy(), health.targets.size(), unhealthy, health.limit_spec, health.min_unhealthy,
      health.max_unhealthy);
  return one_symptom(std::move(symptom));
}

}  // namespace

const FindingRule<CheckSituation> remediation_blocked{
    {"RemediationBlocked", Severity::warning, "0s", {{"nodeGoneAfter", "1m"}}}, examine_limit};

}  // namespace poolbook
