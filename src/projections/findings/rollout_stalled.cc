// RolloutStalled: Nodes of an old version or type remain, and none is being replaced.

#include <fmt/core.h>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// A mixed policy runs several types on purpose.
bool is_of_another_type(const Node& node, const InfraPool* object) {
  return object != nullptr && !object->shape.mix && !object->instance_type.empty() && !node.instance_type.empty() &&
         node.instance_type != object->instance_type;
}

Symptoms examine_rollout(const PoolSituation& situation, Inquiry& inquiry) {
  if (!situation.view.covered()) return std::nullopt;
  const Pool& pool = situation.pool;
  const InfraPool* object = situation.infrastructure.object;
  std::vector<const Node*> old = situation.nodes.nodes;
  std::erase_if(old, [&](const Node* node) { return !is_outdated(pool, *node) && !is_of_another_type(*node, object); });
  if (old.empty() || pool.meta.deleting_since) return no_symptoms;

  const bool by_choice = object != nullptr && object->refresh_disabled;
  const std::string wanted = is_outdated(pool, *old[0]) ? pool.version : object->instance_type;
  return one_symptom(
      {.subject = inquiry.owner(),
       .summary = fmt::format(
           "{} of {} Nodes, such as {}, are not yet {}, and none is being replaced. {}", old.size(),
           situation.nodes.joined(), old[0]->meta.name, wanted,
           by_choice ? "Instance refresh is disabled, so replace them yourself." : "Check the provider's rollout."),
       .evidence = {pool.meta.changed_by, old[0]->meta.changed_by},
       .fingerprint = fmt::format("{} {}", old.size(), wanted),
       .severity = by_choice ? Severity::info : Severity::warning});
}

}  // namespace

const FindingRule<PoolSituation> rollout_stalled{{"RolloutStalled", Severity::warning, "30m"}, examine_rollout};

}  // namespace poolbook
