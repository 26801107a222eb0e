// ControllerStalled: an action that a running controller carries out in moments is overdue.

#include <fmt/core.h>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// Nothing remediates a pool's Machines, and running controllers leave stale references: other findings tell of those.
std::string_view controller_of(const Action& action, const Scope& cluster) {
  if (action.type == "RemediateMachine" || action.type == "SetNodeRefs") return {};
  if (action.type == "MarkUnhealthy") return "the Cluster API health check controller";
  if (action.target.kind == "Node") return "the Cluster API MachinePool controller";
  const auto* pool = cluster.find<Pool>(action.owner.name);
  // What a pool that is gone leaves to do is about its infrastructure pool.
  const CloudProvider* provider =
      pool != nullptr ? cloud_provider_of(*pool) : cloud_provider_of({.infrastructure_kind = action.target.kind});
  return provider == nullptr ? std::string_view{} : provider->controller;
}

Symptoms examine_overdue_actions(const ClusterSituation& situation, Inquiry& /*inquiry*/) {
  const ClusterView& view = situation.view;
  std::map<std::string_view, Symptom> by_controller;
  for (const auto& [key, action] : view.scope.all<Action>()) {
    const std::string_view controller = action.overdue_at ? controller_of(action, view.scope) : std::string_view{};
    if (controller.empty()) continue;
    const auto [entry, is_first] = by_controller.try_emplace(controller);
    Symptom& symptom = entry->second;
    symptom.evidence.push_back(action.cause);
    if (!is_first && *symptom.since <= *action.overdue_at) continue;
    symptom.subject = view.subject("Controller", {.name = std::string{controller.substr(controller.find(' ') + 1)},
                                                  .uid = view.name.text() + ' ' + std::string{controller}});
    symptom.summary = fmt::format("{} {} has been due since {}. Check that {} is running and can reach this cluster.",
                                  action.type, action.target.name, format_time(action.opened_at), controller);
    symptom.since = action.overdue_at;
    symptom.pool = action.pool.name;
  }
  const auto symptoms = std::views::values(by_controller);
  return std::vector<Symptom>{symptoms.begin(), symptoms.end()};
}

}  // namespace

const FindingRule<ClusterSituation> controller_stalled{{"ControllerStalled", Severity::warning, "0s"},
                                                       examine_overdue_actions};

}  // namespace poolbook
