// UnhealthyNotRemediated: a Machine stays unhealthy, or a Node that no check looks at stays NotReady.

#include <fmt/core.h>

#include <algorithm>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

std::string why_not_remediated(const CheckSituation& situation, const Machine& machine) {
  const Health& health = situation.health;
  if (situation.view.is_paused(situation.check.meta)) return "the health check is paused";
  if (!health.remediation_allowed())
    return fmt::format("{} targets are not healthy, and the limit is {}", health.not_healthy(), health.limit_spec);
  if (!pool_of(machine, situation.view.scope).empty())
    return "nothing remediates a pool's Machines: delete it yourself";
  return "its owner has not acted: check that controller";
}

bool is_remediated_externally(const Machine& machine) {
  const Condition* requested = find_condition(machine.conditions, "ExternalRemediationRequestAvailable");
  return find_condition(machine.conditions, "ExternallyRemediated") != nullptr ||
         (requested != nullptr && requested->status == "True");
}

Symptoms examine_unhealthy_targets(const CheckSituation& situation, Inquiry& /*inquiry*/) {
  const ClusterView& view = situation.view;
  if (!situation.health.certain) return std::nullopt;
  std::vector<Symptom> symptoms;
  for (const auto& [machine, judgement, certain] : situation.health.targets) {
    if (judgement.verdict != Verdict::unhealthy || is_remediated_externally(*machine)) continue;
    symptoms.push_back(
        {.subject = view.subject("Machine", machine->meta),
         .summary = fmt::format("Machine {} is unhealthy ({}) and is not being replaced, because {}.",
                                machine->meta.name, judgement.message, why_not_remediated(situation, *machine)),
         .evidence = {judgement.cause, situation.check.meta.changed_by},
         .pool = pool_of(*machine, view.scope)});
  }
  return symptoms;
}

// Empty if a check has the Node as a target, or it is on its way out.
std::string_view why_unwatched(const Node& node, const Scope& cluster) {
  const auto machines = cluster.machines_on(node.meta.name);
  if (machines.empty()) return "it has no Machine, so no health check sees it";
  const Machine& machine = *machines.front();
  if (machine.meta.deleting_since) return {};
  if (std::ranges::none_of(std::views::values(cluster.all<HealthCheck>()),
                           [&](const HealthCheck& check) { return selects(check, machine); })) {
    return "no health check selects its Machine";
  }
  if (machine.meta.paused) return "its Machine is paused";
  return machine.skips_remediation ? "its Machine is annotated skip-remediation" : std::string_view{};
}

Symptoms examine_unwatched_nodes(const PoolSituation& situation, Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  if (!view.covered()) return std::nullopt;
  std::vector<Symptom> symptoms;
  for (const Node* node : situation.nodes.nodes) {
    const std::string_view cause =
        node->ready || situation.pool.meta.deleting_since ? std::string_view{} : why_unwatched(*node, view.scope);
    if (cause.empty()) continue;
    symptoms.push_back(
        {.subject = view.subject("Node", node->meta),
         .summary = fmt::format("Node {} is not Ready and is not being replaced, because {}.", node->meta.name, cause),
         .evidence = {node->meta.changed_by},
         .wait = inquiry.duration("uncheckedAfter")});
  }
  return symptoms;
}

FindingType not_remediated_type() {
  return {"UnhealthyNotRemediated", Severity::warning, "10m", {{"uncheckedAfter", "15m"}}};
}

}  // namespace

const FindingRule<CheckSituation> unhealthy_not_remediated{not_remediated_type(), examine_unhealthy_targets};
const FindingRule<PoolSituation> unwatched_node_not_remediated{not_remediated_type(), examine_unwatched_nodes};

}  // namespace poolbook
