// RemediationStorm: a health check has many Machines replaced, or each replacement in its turn.

#include <fmt/core.h>

#include "projections/engine/finding_rule.h"
#include "projections/health/planned_removals.h"

namespace poolbook {
namespace {

struct Remediation {
  Timestamp time;
  Sequence seq;
  std::string pool;  // The text of its key.
};
BOOST_DESCRIBE_STRUCT(Remediation, (), (time, seq, pool))
constexpr MemorySlot<Remediation> all_remediations{"remediations"};
// The last ones in a row whose Machines had only just been made.
constexpr MemorySlot<Remediation> early_remediations{"young"};

bool is_deleted_by_check(const HealthCheck& check, const Machine& machine, const ClusterView& view) {
  const auto* unhealthy = view.scope.find<UnhealthyTarget>(target_key(check, machine.meta.name));
  if (unhealthy == nullptr || is_planned(removal_of(machine, view), view)) return false;
  // Any Machine that goes may be seen to lose its Node first. The controller marks one before it has it replaced.
  return unhealthy->reason != "NodeNotFound" || is_marked_unhealthy(machine);
}

void observe_deletions(const Observation& seen, FindingContext& finding) {
  constexpr std::chrono::hours longest_run{24};
  const ClusterView& view = finding.context.view;
  const HealthCheck& check = *view.scope.find<HealthCheck>(finding.owner.name);
  const Machine& machine = *seen.as<Machine>();
  if (!is_deleted_by_check(check, machine, view)) return;
  const Remediation remediation{finding.now(), finding.cause(), pool_of(machine, view.scope).text()};
  finding.append(all_remediations, remediation, finding.duration("window"));
  if (finding.now() - machine.meta.created_at <= 2 * check.startup_timeout) {
    finding.append(early_remediations, remediation, longest_run);
  } else {
    finding.forget(early_remediations);
  }
}

std::string describe_check(const HealthCheck& check) {
  std::string text = fmt::format("a start-up timeout of {}", format_duration(check.startup_timeout));
  for (const UnhealthyCondition& bad : check.node_conditions)
    text += fmt::format(", {}={} for {}", bad.type, bad.status, format_duration(bad.timeout));
  return fmt::format("{} and a limit of {}", text, check.limit.spec);
}

Symptoms examine_remediations(const CheckSituation& situation, FindingContext& finding) {
  const Duration window = finding.duration("window");
  const std::vector<Remediation> recent = finding.recall_recent(all_remediations, window);
  if (recent.empty()) return no_symptoms;
  const std::vector<Remediation> early = finding.recall_all(early_remediations);
  const Count least = finding.count("count");
  const bool many = std::ssize(recent) >= least &&
                    std::ssize(recent) * 100 >= std::ssize(situation.health.targets) * finding.count("percent");
  if (!many && std::ssize(early) < least) return no_symptoms;
  const std::string what =
      many ? fmt::format("{} Machines were remediated in {}", recent.size(), format_duration(window))
           : fmt::format("{} Machines in a row were remediated soon after they were made", early.size());
  return one_symptom({.subject = finding.owner,
                      .summary = fmt::format("{}, under {}. Pause the check if they are working or only slow to start.",
                                             what, describe_check(situation.check)),
                      .evidence = evidence_of(many ? recent : early),
                      .pool = PoolKey::from_text(recent.back().pool)});
}

}  // namespace

extern const FindingRule remediation_storm{
    .type = {"RemediationStorm", Severity::warning, "0s", {{"count", "3"}, {"percent", "30"}, {"window", "30m"}}},
    .inputs = {RuleInput::counts},
    .examine_check = examine_remediations,
    .observe = observe_deletions};

}  // namespace poolbook
