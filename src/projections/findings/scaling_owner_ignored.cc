// ScalingOwnerIgnored: a pool has handed its size to an autoscaler, and the provider or a GitOps tool sets it anyway.

#include <fmt/core.h>

#include <algorithm>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// The pool's spec shows a write within moments.
constexpr std::chrono::seconds longest_echo{5};

Symptoms examine_scaling_owner(const PoolSituation& situation, Inquiry& inquiry) {
  const Pool& pool = situation.pool;
  if (!pool.replicas_managed_externally) {
    inquiry.set_marks("sizes", {});
    return no_symptoms;
  }
  const Duration window = inquiry.duration("window");
  const std::vector<Mark>& known = inquiry.marks("sizes");
  if (known.empty() || known.back().value != pool.replicas.value_or(0)) {
    inquiry.add_mark("sizes",
                     {.time = situation.view.now,
                      .seq = pool.meta.changed_by,
                      .value = pool.replicas.value_or(0),
                      .text = known.empty() ? "first" : ""},
                     window);
  }
  std::vector<Mark> intrusions = inquiry.recent_marks("resizes", window);
  // A GitOps tool applies all the time; only an apply that changed the replicas counts.
  for (const Mark& write : inquiry.recent_marks("writes", window)) {
    const auto echoes = [&](const Mark& size) {
      return size.text.empty() && std::chrono::abs(size.time - write.time) <= longest_echo;
    };
    if (std::ranges::any_of(inquiry.marks("sizes"), echoes)) intrusions.push_back(write);
  }
  if (intrusions.empty()) return no_symptoms;
  return one_symptom({.subject = inquiry.owner(),
                      .summary = fmt::format("Replicas are managed externally, yet {} set {}. Stop it from doing so, "
                                             "or the autoscaler's choices will be undone.",
                                             intrusions.back().text, intrusions.back().about),
                      .evidence = evidence_of(intrusions)});
}

void add_intrusion(std::string_view tally, const Pool& pool, Mark mark, Turn& turn) {
  const Subject owner = turn.view.subject("MachinePool", pool.meta);
  Inquiry inquiry{scaling_owner_ignored.type, owner, turn};
  inquiry.add_mark(tally, std::move(mark), inquiry.duration("window"));
}

}  // namespace

const FindingRule<PoolSituation> scaling_owner_ignored{
    {"ScalingOwnerIgnored", Severity::warning, "0s", {{"window", "30m"}}}, examine_scaling_owner};

void note_resize(const Pool& pool, const CloudEvent& event, Turn& turn) {
  if (!pool.replicas_managed_externally || !turn.view.settings.lists("changes.providerActors", event.user)) return;
  // The provider repeats the size in every update of the group, and surges during a rollout.
  const PoolNodes nodes = resolve_nodes(pool, turn.view);
  const bool surges = event.desired_size > pool.replicas && !outdated_nodes(pool, nodes).empty();
  if (event.desired_size == pool.replicas || surges) return;
  add_intrusion("resizes", pool,
                {.time = event.occurred_at, .seq = turn.cause(), .text = event.user, .about = "the group's size"},
                turn);
}

void note_write_of_replicas(const Pool& pool, const AuditEntry& entry, Turn& turn) {
  if (!pool.replicas_managed_externally || !turn.view.settings.lists("changes.gitOpsActors", entry.user)) return;
  add_intrusion("writes", pool,
                {.time = entry.completed_at, .seq = turn.cause(), .text = entry.user, .about = "spec.replicas"}, turn);
}

}  // namespace poolbook
