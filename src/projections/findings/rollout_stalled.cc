// RolloutStalled: Nodes of an old version or type remain, and none is being replaced.

#include <fmt/ranges.h>

#include <algorithm>

#include "projections/engine/finding_rule.h"
#include "projections/engine/groups.h"

namespace poolbook {
namespace {

// Returns the version or the instance type that the Node has yet to get. A mixed policy runs several types on purpose.
std::optional<std::string> awaited_by(const Node* node, const PoolSituation& situation) {
  if (node == nullptr) return std::nullopt;
  if (is_outdated(situation.pool, node->version)) return situation.pool.version;
  const InfraPool* object = situation.infrastructure.object;
  const bool is_of_another_type = object != nullptr && !object->shape.mix && !object->instance_type.empty() &&
                                  !node->instance_type.empty() && node->instance_type != object->instance_type;
  return is_of_another_type ? std::optional{object->instance_type} : std::nullopt;
}

Symptoms examine_rollout(const PoolSituation& situation, FindingContext& finding) {
  if (!situation.view.covered()) return std::nullopt;
  const Pool& pool = situation.pool;
  auto& old_nodes = finding.working_set<Groups<std::string>>();
  for (const std::string_view name : finding.subjects([&] { return situation.node_names(); }))
    old_nodes.set(name, awaited_by(find_pool_node(pool, name, situation.view.scope), situation));
  const Count old = old_nodes.subject_count();
  if (old == 0 || pool.meta.deleting_since) return no_symptoms;

  const InfraPool* object = situation.infrastructure.object;
  const bool by_choice = object != nullptr && object->refresh_disabled;
  const auto describe = [&situation, old, by_choice](Symptom& symptom) {
    const PoolNodes all = resolve_nodes(situation.pool, situation.view);
    const auto first =
        std::ranges::find_if(all.nodes, [&](const Node* node) { return awaited_by(node, situation).has_value(); });
    check_invariant(first != all.nodes.end(), "a Node has changed unnoticed");
    symptom.summary = fmt::format(
        "{} of {} Nodes, such as {}, are not yet {}, and none is being replaced. {}", old, all.joined(),
        (*first)->meta.name, *awaited_by(*first, situation),
        by_choice ? "Instance refresh is disabled, so replace them yourself." : "Check the provider's rollout.");
    symptom.evidence = {situation.pool.meta.changed_by, (*first)->meta.changed_by};
  };
  const auto awaited = std::views::keys(old_nodes.groups());
  return one_symptom({.subject = finding.owner,
                      .fingerprint = fmt::format("{} {}", old, fmt::join(awaited, " ")),
                      .severity = by_choice ? Severity::info : Severity::warning,
                      .describe = describe});
}

}  // namespace

extern const FindingRule rollout_stalled{.type = {"RolloutStalled", Severity::warning, "30m"},
                                         .inputs = {RuleInput::nodes, RuleInput::infrastructure},
                                         .examine_pool = examine_rollout};

}  // namespace poolbook
