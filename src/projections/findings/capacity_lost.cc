// CapacityLost: a pool has far fewer Ready Nodes than it had and should have.

#include <fmt/core.h>

#include <algorithm>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// An autoscaler lowers the group's size first, and the pool's replicas follow.
Count wanted_size(const PoolSituation& situation) {
  const Count replicas = situation.pool.replicas.value_or(0);
  const CloudGroup* group = situation.infrastructure.group;
  if (!situation.pool.replicas_managed_externally || group == nullptr) return replicas;
  return std::min(replicas, group->desired_size.value_or(replicas));
}

// The size that it last reached, less any scale-down since: a scale-up loses nothing.
Count follow_reached_size(const PoolSituation& situation, Inquiry& inquiry) {
  const Count wanted = wanted_size(situation);
  const Count known = inquiry.marks("reached").empty() ? 0 : inquiry.marks("reached")[0].value;
  const Count reached = situation.view.covered() && situation.nodes.ready >= wanted ? wanted : std::min(known, wanted);
  if (reached != known)
    inquiry.set_marks("reached", {{.time = situation.view.now, .seq = inquiry.cause(), .value = reached}});
  return reached;
}

Symptoms examine_capacity(const PoolSituation& situation, Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  const Count reached = follow_reached_size(situation, inquiry);
  if (!view.covered()) return std::nullopt;
  const Count ready = situation.nodes.ready;
  const auto* cluster = view.scope.find<Cluster>(view.name.name);
  if (ready >= reached || situation.pool.meta.deleting_since || (cluster != nullptr && cluster->meta.deleting_since))
    return no_symptoms;

  const InfraPool* object = situation.infrastructure.object;
  const bool rolls_too_fast = object != nullptr && object->max_unavailable &&
                              ready < reached - object->max_unavailable->max_of(reached) &&
                              !outdated_nodes(situation.pool, situation.nodes).empty();
  if (!rolls_too_fast && 2 * ready >= reached) return no_symptoms;
  Symptom symptom{
      .subject = inquiry.owner(),
      .summary = fmt::format("{} of its {} Nodes are Ready. {}", ready, reached,
                             rolls_too_fast ? fmt::format("The rollout is past its maxUnavailable of {}: pause it.",
                                                          object->max_unavailable->spec)
                                            : "Its history shows where the others went."),
      .evidence = {inquiry.marks("reached")[0].seq, inquiry.cause()}};
  if (ready == 0) {
    symptom.wait = Duration{};
    symptom.severity = Severity::critical;
  }
  return one_symptom(std::move(symptom));
}

}  // namespace

const FindingRule<PoolSituation> capacity_lost{{"CapacityLost", Severity::warning, "1m"}, examine_capacity};

}  // namespace poolbook
