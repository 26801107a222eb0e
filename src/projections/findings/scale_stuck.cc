// ScaleStuck: a pool is not at its size, and is not getting closer.

#include <fmt/core.h>

#include <algorithm>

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

Count ready_since(Timestamp time, const PoolNodes& nodes) {
  return std::ranges::count_if(nodes.nodes, [&](const Node* node) {
    return node->ready && find_condition(node->conditions, "Ready")->since > time;
  });
}

// The last progress toward this size and version: the gap was narrower than before, or more of the Ready Nodes were
// new than ever since it opened. A rollout keeps the gap open, and shows only in the second.
Mark follow_progress(const PoolSituation& situation, Count gap, Inquiry& inquiry) {
  const Mark present{.time = situation.view.now,
                     .seq = inquiry.cause(),
                     .value = gap,
                     .about = fmt::format("{} {}", situation.pool.replicas.value_or(0), situation.pool.version)};
  if (inquiry.marks("closest").empty() || inquiry.marks("closest")[0].about != present.about) {
    inquiry.set_marks("closest", {present});
    inquiry.set_marks("renewed", {{.time = present.time}});
  }
  const Mark most = inquiry.marks("renewed").at(0);
  const Count renewed = ready_since(most.time, situation.nodes);
  if (renewed > most.value) inquiry.set_marks("renewed", {{.time = most.time, .value = renewed}});
  if (renewed > most.value || gap < inquiry.marks("closest")[0].value) inquiry.set_marks("closest", {present});
  return inquiry.marks("closest")[0];
}

Symptoms examine_scaling(const PoolSituation& situation, Inquiry& inquiry) {
  const Pool& pool = situation.pool;
  const Count desired = pool.replicas.value_or(situation.nodes.ready);
  const Count gap = std::abs(desired - situation.nodes.ready);
  if (!situation.view.covered() || gap == 0 || pool.meta.deleting_since) {
    inquiry.set_marks("closest", {});
    inquiry.set_marks("renewed", {});
    return situation.view.covered() ? no_symptoms : std::nullopt;
  }
  const Mark closest = follow_progress(situation, gap, inquiry);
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
