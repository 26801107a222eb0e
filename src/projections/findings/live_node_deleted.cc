// LiveNodeDeleted: a Ready Node was deleted because its ID left the list, and its instance turns out to be alive.

#include <fmt/core.h>

#include <algorithm>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

Symptoms examine_deleted_nodes(const PoolSituation& situation, Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  const CloudGroup* group = situation.infrastructure.group;
  std::vector<Symptom> symptoms;
  for (const Member* member : view.scope.leaving_members(situation.pool.meta.name)) {
    if (!member->deleted_while_retired || member->node || member->ended_at ||
        !member->was_ready_at(*member->deleted_at))
      continue;
    const bool is_back = !member->retired_at;
    const bool runs_on =
        group != nullptr && std::ranges::count(group->in_service, instance_key(member->provider_id)) != 0;
    if (!(is_back || runs_on) || !inquiry.lasts_until(*member->deleted_at + inquiry.duration("window"))) continue;
    symptoms.push_back(
        {.subject = view.subject("Node", {.name = member->last_node.name, .uid = member->last_node.uid}),
         .summary = fmt::format("Node {} was deleted, undrained, when its ID left the list, but {}. Restart its "
                                "kubelet to register it again, and find out why the provider dropped the ID.",
                                member->last_node.name,
                                is_back ? "the ID is listed again" : "the cloud shows its instance in service"),
         .evidence = {member->changed_by, is_back ? situation.pool.meta.changed_by : group->meta.changed_by},
         .since = member->deleted_at,
         // What we know of the cloud may be a poll old.
         .wait = is_back ? std::nullopt : std::optional{inquiry.duration("cloudAfter")}});
  }
  return symptoms;
}

}  // namespace

const FindingRule<PoolSituation> live_node_deleted{
    {"LiveNodeDeleted", Severity::warning, "0s", {{"window", "10m"}, {"cloudAfter", "3m"}}}, examine_deleted_nodes};

}  // namespace poolbook
