// WrongVictim: a scale-down took a good Node and left the one that was marked to go, or a marked Node never goes.

#include <fmt/core.h>

#include <algorithm>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// The last time that the replicas went down, if they have.
std::optional<Mark> follow_scale_downs(const Pool& pool, Timestamp now, Inquiry& inquiry) {
  const Count replicas = pool.replicas.value_or(0);
  const std::vector<Mark>& known = inquiry.marks("size");
  if (known.empty() || known[0].value != replicas) {
    const Mark change{.time = now, .seq = pool.meta.changed_by, .value = replicas};
    if (!known.empty() && replicas < known[0].value) inquiry.set_marks("scale-down", {change});
    inquiry.set_marks("size", {change});
  }
  return inquiry.marks("scale-down").empty() ? std::nullopt : std::optional{inquiry.marks("scale-down")[0]};
}

bool is_wrong_victim(const Member& member, Timestamp scaled_down_at, Duration window) {
  // The cloud may end it a little before the pool's list shows that.
  return member.retired_at && !member.marked_since && !member.reclaimed && member.was_ready_at(scaled_down_at) &&
         *member.retired_at >= scaled_down_at && *member.retired_at <= scaled_down_at + window;
}

Symptoms examine_victims(const PoolSituation& situation, Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  const Pool& pool = situation.pool;
  const std::optional<Mark> scale_down = follow_scale_downs(pool, view.now, inquiry);
  if (!view.covered()) return std::nullopt;
  const auto members = view.scope.leaving_members(pool.meta.name);
  // Until the scale-down is over, the marked one may yet go too.
  const bool is_over = scale_down && situation.nodes.instances <= pool.replicas;

  std::vector<Symptom> symptoms;
  for (const Member* marked : members) {
    if (!marked->marked_since || marked->retired_at || !marked->node) continue;
    const auto victim = !is_over || *marked->marked_since > scale_down->time
                            ? members.end()
                            : std::ranges::find_if(members, [&](const Member* member) {
                                return is_wrong_victim(*member, scale_down->time, inquiry.duration("window"));
                              });
    Symptom& symptom = symptoms.emplace_back(
        Symptom{.subject = view.subject("Node", {.name = marked->node->name, .uid = marked->node->uid}),
                .evidence = {marked->changed_by}});
    if (victim != members.end()) {
      symptom.summary = fmt::format(
          "The scale-down took Node {}, which was Ready, and left Node {}, which was marked to go. Check that the "
          "provider honours the mark.",
          (*victim)->last_node.name, marked->node->name);
      symptom.evidence.insert(symptom.evidence.end(), {scale_down->seq, (*victim)->changed_by});
      symptom.since = (*victim)->retired_at;
    } else {
      symptom.summary =
          fmt::format("Scale-down is blocked: Node {} was marked to go at {}, and is still there. Check its drain.",
                      marked->node->name, format_time(*marked->marked_since));
      symptom.since = marked->marked_since;
      symptom.wait = inquiry.duration("blockedAfter");
    }
  }
  return symptoms;
}

}  // namespace

const FindingRule<PoolSituation> wrong_victim{
    {"WrongVictim", Severity::warning, "0s", {{"window", "10m"}, {"blockedAfter", "20m"}}}, examine_victims};

}  // namespace poolbook
