// ScaleStuck: a pool is not at its size, and is not getting closer.

#include <fmt/core.h>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

std::string obstacle_to_scaling(const PoolSituation& situation, Count desired) {
  const PoolNodes& nodes = situation.nodes;
  if (situation.view.is_paused(situation.pool.meta)) return "It is paused, so nothing will move until it is resumed";
  if (const std::string_view closed = situation.infrastructure.gate; !closed.empty())
    return fmt::format("Its infrastructure is held at {}", closed);
  if (nodes.instances != desired)
    return fmt::format("The provider's count of instances is {}: check it and the cloud's capacity", nodes.instances);
  if (nodes.joined() != desired)
    return fmt::format("Instances without a Node: {}. Check their bootstrap logs", desired - nodes.joined());
  return fmt::format("Nodes that are not Ready: {}. Check their kubelets", desired - nodes.ready);
}

Symptoms examine_scaling(const PoolSituation& situation, Inquiry& inquiry) {
  const Pool& pool = situation.pool;
  const Count desired = pool.replicas.value_or(situation.nodes.ready);
  const Count gap = std::abs(desired - situation.nodes.ready);
  if (!situation.view.covered() || gap == 0 || pool.meta.deleting_since) {
    inquiry.set_marks("closest", {});
    return situation.view.covered() ? no_symptoms : std::nullopt;
  }
  // The narrowest that the gap to this size has been.
  const std::vector<Mark>& known = inquiry.marks("closest");
  if (known.empty() || known[0].about != std::to_string(desired) || gap < known[0].value) {
    inquiry.set_marks(
        "closest",
        {{.time = situation.view.now, .seq = inquiry.cause(), .value = gap, .about = std::to_string(desired)}});
  }
  const Mark closest = inquiry.marks("closest")[0];
  Symptom symptom{.subject = inquiry.owner(),
                  .summary = fmt::format("{} of {} Nodes are Ready, and it is getting no closer. {}.",
                                         situation.nodes.ready, desired, obstacle_to_scaling(situation, desired)),
                  .evidence = {closest.seq, pool.meta.changed_by},
                  .since = closest.time};
  if (const std::vector<Mark>& errors = inquiry.marks("errors");
      !errors.empty() && errors.back().time >= closest.time) {
    symptom.summary += fmt::format(" The cloud says: {}", errors.back().text);
    symptom.evidence.push_back(errors.back().seq);
  }
  return one_symptom(std::move(symptom));
}

}  // namespace

const FindingRule<PoolSituation> scale_stuck{{"ScaleStuck", Severity::warning, "15m"}, examine_scaling};

void note_cloud_error(const Pool& pool, const CloudEvent& event, Turn& turn) {
  const Subject owner = turn.view.subject("MachinePool", pool.meta);
  Inquiry{scale_stuck.type, owner, turn}.add_mark(
      "errors",
      {.time = event.occurred_at, .seq = turn.cause(), .text = event.detail.empty() ? event.name : event.detail}, {});
}

}  // namespace poolbook
