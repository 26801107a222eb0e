// UndrainedTermination: the cloud ended a Node that was Ready, and that nobody had begun to drain.

#include <fmt/core.h>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

Symptoms examine_terminations(const PoolSituation& situation, Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  const Coverage* nodes_seen = view.state.coverage(view.name.text());
  std::vector<Symptom> symptoms;
  for (const Member* member : view.scope.leaving_members(situation.pool.meta.name)) {
    if (!member->ended_at || !member->was_ready_at(*member->ended_at) ||
        member->drained_since.value_or(Timestamp::max()) <= *member->ended_at)
      continue;
    if (!view.nodes_covered) return std::nullopt;
    // A cordon in a gap would not have been seen.
    if (nodes_seen->since > *member->ended_at || !inquiry.lasts_until(*member->ended_at + inquiry.duration("window")))
      continue;
    symptoms.push_back(
        {.subject = view.subject("Node", {.name = member->last_node.name, .uid = member->last_node.uid}),
         .summary =
             member->reclaimed
                 ? fmt::format(
                       "The cloud reclaimed Spot Node {} before it was cordoned. Run a handler for interruptions.",
                       member->last_node.name)
                 : fmt::format(
                       "The cloud terminated Node {} while it was Ready and not cordoned. Drain in a lifecycle hook.",
                       member->last_node.name),
         .evidence = {member->ended_by, member->changed_by},
         .since = member->ended_at,
         .severity = member->reclaimed ? Severity::info : Severity::warning});
  }
  return symptoms;
}

}  // namespace

const FindingRule<PoolSituation> undrained_termination{
    {"UndrainedTermination", Severity::warning, "0s", {{"window", "1h"}}}, examine_terminations};

}  // namespace poolbook
