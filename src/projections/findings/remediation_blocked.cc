// RemediationBlocked: a Machine is unhealthy, and its check's limit forbids remediation.

#include <fmt/core.h>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

Symptoms examine_limit(const CheckSituation& situation, Inquiry& inquiry) {
  const Health& health = situation.health;
  if (!health.certain) return std::nullopt;
  if (health.remediation_allowed() || situation.view.is_paused(situation.check.meta)) return no_symptoms;
  Symptom symptom{.subject = inquiry.owner(), .evidence = {situation.check.meta.changed_by}};
  Count unhealthy = 0;
  for (const Target& target : health.targets) {
    if (target.judgement.verdict != Verdict::unhealthy) continue;
    if (unhealthy++ == 0) symptom.pool = pool_of(*target.machine, situation.view.scope);
    symptom.evidence.push_back(target.judgement.cause);
  }
  if (unhealthy == 0) return no_symptoms;
  symptom.summary = fmt::format(
      "{} of {} targets are not healthy, {} of them past their timeout, and the limit {} allows {} to {}. Nothing is "
      "replaced until you repair or delete some.",
      health.not_healthy(), health.targets.size(), unhealthy, health.limit_spec, health.min_unhealthy,
      health.max_unhealthy);
  return one_symptom(std::move(symptom));
}

}  // namespace

const FindingRule<CheckSituation> remediation_blocked{{"RemediationBlocked", Severity::warning, "0s"}, examine_limit};

}  // namespace poolbook
