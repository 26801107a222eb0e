// RemediationStorm: a health check has many Machines replaced, or each replacement in its turn.

#include <fmt/core.h>

#include "projections/findings/catalog.h"
#include "projections/planned_removals.h"

namespace poolbook {
namespace {

std::string describe_check(const HealthCheck& check) {
  std::string text = fmt::format("a start-up timeout of {}", format_duration(check.startup_timeout));
  for (const UnhealthyCondition& bad : check.node_conditions)
    text += fmt::format(", {}={} for {}", bad.type, bad.status, format_duration(bad.timeout));
  return fmt::format("{} and a limit of {}", text, check.limit.spec);
}

bool is_deleted_by_check(const HealthCheck& check, const Machine& machine, const ClusterView& view) {
  const auto* unhealthy = view.scope.find<UnhealthyTarget>(check.meta.name + '/' + machine.meta.name);
  if (unhealthy == nullptr || PlannedRemovals{view}.includes(machine)) return false;
  // Any Machine that goes may be seen to lose its Node first. The controller marks one before it has it replaced.
  const Condition* verdict = find_condition(machine.conditions, "HealthCheckSucceeded");
  return unhealthy->reason != "NodeNotFound" || (verdict != nullptr && verdict->status == "False");
}

Symptoms examine_remediations(const CheckSituation& situation, Inquiry& inquiry) {
  if (inquiry.marks("remediations").empty()) return no_symptoms;
  const Duration window = inquiry.duration("window");
  const Count least = inquiry.count("count");
  const std::vector<Mark> recent = inquiry.recent_marks("remediations", window);
  const std::vector<Mark>& young = inquiry.marks("young");
  const bool many = std::ssize(recent) >= least &&
                    std::ssize(recent) * 100 >= std::ssize(situation.health.targets) * inquiry.count("percent");
  if (recent.empty() || (!many && std::ssize(young) < least)) return no_symptoms;
  const std::string what =
      many ? fmt::format("{} Machines were remediated in {}", recent.size(), format_duration(window))
           : fmt::format("{} Machines in a row were remediated soon after they were made", young.size());
  return one_symptom({.subject = inquiry.owner(),
                      .summary = fmt::format("{}, under {}. Pause the check if they are working or only slow to start.",
                                             what, describe_check(situation.check)),
                      .evidence = evidence_of(many ? recent : young),
                      .pool = recent.back().about});
}

}  // namespace

const FindingRule<CheckSituation> remediation_storm{
    {"RemediationStorm", Severity::warning, "0s", {{"count", "3"}, {"percent", "30"}, {"window", "30m"}}},
    examine_remediations};

void note_deleted_machine(const HealthCheck& check, const Machine& machine, Turn& turn) {
  constexpr std::chrono::hours longest_run{24};
  if (!is_deleted_by_check(check, machine, turn.view)) return;
  const Subject owner = turn.view.subject("MachineHealthCheck", check.meta);
  Inquiry inquiry{remediation_storm.type, owner, turn};
  const Mark mark{.time = turn.view.now, .seq = turn.cause(), .about = pool_of(machine, turn.view.scope)};
  inquiry.add_mark("remediations", mark, inquiry.duration("window"));
  if (mark.time - machine.meta.created_at <= 2 * check.startup_timeout) {
    inquiry.add_mark("young", mark, longest_run);
  } else {
    inquiry.set_marks("young", {});
  }
}

}  // namespace poolbook
