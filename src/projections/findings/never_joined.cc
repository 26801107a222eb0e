// NeverJoined: an instance has had time to start, and has no Node.

#include <fmt/core.h>

#include "projections/findings/catalog.h"
#include "projections/near_misses.h"

namespace poolbook {
namespace {

// That of a health check over the pool's Machines, unless the wait is set.
Duration time_to_join(const PoolSituation& situation, const Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  if (!view.settings.text("findings.NeverJoined.after").empty()) return inquiry.duration("after");
  for (const auto& [name, machine] : view.scope.all<Machine>()) {
    if (machine.pool != situation.pool.meta.name) continue;
    for (const auto& [check_name, check] : view.scope.all<HealthCheck>()) {
      const Duration timeout = view.settings.startup_timeout().value_or(check.startup_timeout);
      if (timeout != Duration{} && selects(check, machine)) return timeout;
    }
    break;
  }
  return inquiry.duration("after");
}

// The last pause that outlasted a bootstrap token, which is renewed only while the pool is reconciled.
std::optional<Mark> follow_pauses(const PoolSituation& situation, Inquiry& inquiry) {
  const Timestamp now = situation.view.now;
  const bool paused = situation.view.is_paused(situation.pool.meta);
  if (paused && inquiry.marks("pause").empty()) inquiry.set_marks("pause", {{.time = now, .seq = inquiry.cause()}});
  if (!paused && !inquiry.marks("pause").empty()) {
    const Mark start = inquiry.marks("pause")[0];
    if (now - start.time > inquiry.duration("tokenLife"))
      inquiry.set_marks("long pause", {{.time = start.time, .seq = start.seq, .value = (now - start.time).count()}});
    inquiry.set_marks("pause", {});
  }
  return inquiry.marks("long pause").empty() ? std::nullopt : std::optional{inquiry.marks("long pause")[0]};
}

Symptoms examine_joining(const PoolSituation& situation, Inquiry& inquiry) {
  const ClusterView& view = situation.view;
  const std::optional<Mark> pause = follow_pauses(situation, inquiry);
  if (!view.covered()) return std::nullopt;
  if (situation.nodes.missing_provider_ids.empty() || situation.pool.meta.deleting_since) return no_symptoms;

  const Duration timeout = time_to_join(situation, inquiry);
  const auto members = view.scope.awaited_members(situation.pool.meta.name);
  const auto is_late = [&](const Member* member) { return member->listed_at + timeout <= view.now; };
  // Those are ProviderIDMismatch. While all are in time, nothing opens, and there is no need to look.
  std::map<std::string_view, const Node*> near_misses;
  if (std::ranges::any_of(members, is_late)) near_misses = nearly_matching_nodes(situation.nodes, view.scope);
  std::vector<Symptom> symptoms;
  const bool has_any_open = !entries_under(view.scope.all<Finding>(), std::string{never_joined.type.name}).empty();
  Count failures = 0;
  for (const Member* member : members) {
    if (near_misses.contains(member->provider_id)) continue;
    const Timestamp failed_at = member->listed_at + timeout;
    if (failed_at <= member->retired_at.value_or(view.now) && view.now - failed_at < inquiry.duration("loopWindow"))
      ++failures;
    // A large scale-up has thousands that are still in time. One that is open stays so if the wait grows.
    if (member->retired_at || (!has_any_open && inquiry.lasts_until(failed_at))) continue;
    symptoms.push_back({.subject = view.subject("Instance", {.name = member->provider_id}),
                        .summary = fmt::format("Instance {} has no Node after {}. Read its console and bootstrap logs.",
                                               member->provider_id, format_duration(timeout)),
                        .evidence = {member->changed_by},
                        .since = member->listed_at,
                        .wait = timeout});
  }
  for (Symptom& symptom : symptoms) {
    if (failures >= inquiry.count("loopCount"))
      symptom.summary += fmt::format(" It is a loop: {} have failed to join in {}.", failures,
                                     format_duration(inquiry.duration("loopWindow")));
    if (!pause) continue;
    symptom.summary += fmt::format(" The pool was paused for {} from {}, so its bootstrap token may have expired.",
                                   format_duration(Duration{pause->value}), format_time(pause->time));
    symptom.evidence.push_back(pause->seq);
  }
  return symptoms;
}

}  // namespace

const FindingRule<PoolSituation> never_joined{
    {"NeverJoined", Severity::warning, "10m", {{"loopCount", "3"}, {"loopWindow", "30m"}, {"tokenLife", "15m"}}},
    examine_joining};

}  // namespace poolbook
