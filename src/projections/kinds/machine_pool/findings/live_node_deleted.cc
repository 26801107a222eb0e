// LiveNodeDeleted: a Ready Node was deleted because its ID left the list, and its instance turns out to be alive.

#include <fmt/core.h>

#include "projections/engine/finding_rule.h"
#include "projections/kinds/machine_pool/machine_pool.h"

namespace poolbook {
namespace {

// The working set holds the group's instances that are in service, from when they are first needed.
bool is_in_service(const Member& member, const CloudGroup* group, FindingContext& finding) {
  if (group == nullptr) return false;
  auto& in_service = finding.working_set<NameSet>();
  if (in_service.empty()) in_service.insert(group->in_service.begin(), group->in_service.end());
  return in_service.contains(instance_key(member.provider_id));
}

Symptoms examine_deleted_nodes(const PoolSituation& situation, FindingContext& finding) {
  const CloudGroup* group = situation.infrastructure.group;
  std::vector<Symptom> symptoms;
  for (const Member* member : situation.members_by_node(finding)) {
    if (!member->deleted_while_retired || member->node || member->ended_at ||
        !member->was_ready_at(*member->deleted_at))
      continue;
    const bool is_back = !member->retired_at;
    if (!(is_back || is_in_service(*member, group, finding)) ||
        !finding.lasts_until(*member->deleted_at + finding.duration("window"), member->last_node.name))
      continue;
    symptoms.push_back(
        {.subject = situation.view.subject(member->last_node),
         .summary = fmt::format("Node {} was deleted, undrained, when its ID left the list, but {}. Restart its "
                                "kubelet to register it again, and find out why the provider dropped the ID.",
                                member->last_node.name,
                                is_back ? "the ID is listed again" : "the cloud shows its instance in service"),
         .evidence = {member->changed_by, is_back ? situation.pool.meta.changed_by : group->meta.changed_by},
         .since = member->deleted_at,
         // What poolbook knows of the cloud may be one poll old.
         .wait = is_back ? std::nullopt : std::optional{finding.duration("cloudAfter")}});
  }
  return symptoms;
}

}  // namespace

extern const FindingRule live_node_deleted{
    .type = {"LiveNodeDeleted", Severity::warning, "0s", {{"window", "10m"}, {"cloudAfter", "3m"}}},
    .inputs = {RuleInput::nodes, RuleInput::infrastructure},
    .only_for = &machine_pool,
    .examine_pool = examine_deleted_nodes};

}  // namespace poolbook
