// UndrainedTermination: the cloud ended a Node that was Ready, and that nobody had begun to drain.

#include <fmt/core.h>

#include "projections/engine/finding_rule.h"

namespace poolbook {
namespace {

Symptoms examine_terminations(const PoolSituation& situation, FindingContext& finding) {
  const ClusterView& view = situation.view;
  if (!view.nodes_covered) return std::nullopt;
  std::vector<Symptom> symptoms;
  for (const Member* member : situation.members_by_node(finding)) {
    const std::string& node = member->last_node.name;
    if (!member->ended_at || member->stray || !member->was_ready_at(*member->ended_at) ||
        member->drained_since.value_or(Timestamp::max()) <= *member->ended_at)
      continue;
    // A cordon in a gap would not have been seen.
    if (view.node_coverage()->since > *member->ended_at ||
        !finding.lasts_until(*member->ended_at + finding.duration("window"), node))
      continue;
    symptoms.push_back(
        {.subject = view.subject(member->last_node),
         .summary =
             member->reclaimed
                 ? fmt::format(
                       "The cloud reclaimed Spot Node {} before it was cordoned. Run a handler for interruptions.",
                       node)
                 : fmt::format(
                       "The cloud terminated Node {} while it was Ready and not cordoned. Drain in a lifecycle hook.",
                       node),
         .evidence = {member->ended_by, member->changed_by},
         .since = member->ended_at,
         .severity = member->reclaimed ? Severity::info : Severity::warning});
  }
  return symptoms;
}

}  // namespace

extern const FindingRule undrained_termination{
    .type = {"UndrainedTermination", Severity::warning, "0s", {{"window", "1h"}}},
    .inputs = {RuleInput::nodes},
    .examine_pool = examine_terminations};

}  // namespace poolbook
