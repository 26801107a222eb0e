// NeverJoined: a member has had time to start, and has no Node.

#include <fmt/core.h>

#include <memory>

#include "projections/engine/finding_rule.h"

namespace poolbook {
namespace {

struct PoolPause {
  Timestamp time;
  Sequence seq;
  Duration length{};  // This is zero while the pause lasts.
};
BOOST_DESCRIBE_STRUCT(PoolPause, (), (time, seq, length))
constexpr MemorySlot<PoolPause> running_pause{"pause"};
constexpr MemorySlot<PoolPause> last_long_pause{"long pause"};

// The start-up timeout of a health check over the pool's Machines, unless the wait is set.
Duration time_to_join(const PoolSituation& situation, const FindingContext& finding) {
  const ClusterView& view = situation.view;
  const auto machines = view.scope.index().machines_of(situation.key);
  if (machines.empty() || !view.settings.text("findings.NeverJoined.after").empty()) return finding.duration("after");
  for (const auto& [name, check] : view.scope.all<HealthCheck>()) {
    const Duration timeout = view.settings.startup_timeout().value_or(check.startup_timeout);
    if (timeout != Duration{} && selects(check, *machines.front())) return timeout;
  }
  return finding.duration("after");
}

// A bootstrap token is renewed only while the pool is reconciled, so a long pause lets it expire.
void follow_pauses(const PoolSituation& situation, FindingContext& finding) {
  const bool is_paused = situation.view.is_paused(situation.pool.meta);
  const std::optional<PoolPause> pause = finding.recall(running_pause);
  if (is_paused && !pause) finding.remember(running_pause, {finding.now(), finding.cause()});
  if (is_paused || !pause) return;
  if (const Duration length = finding.now() - pause->time; length > finding.duration("tokenLife"))
    finding.remember(last_long_pause, {pause->time, pause->seq, length});
  finding.forget(running_pause);
}

// A member that has a Node under another spelling is a ProviderIDMismatch instead.
bool awaits_first_node(const Member& member, const Scope& cluster) {
  return !member.joined_at && find_near_miss(member, cluster) == nullptr;
}

// What the late instances have in common: a loop of failures, and an earlier pause.
struct CommonCauses {
  std::string summary;
  Sequence evidence;
};

// This takes a pass over the pool.
CommonCauses common_causes(Duration timeout, const PoolSituation& situation, FindingContext& finding) {
  const Scope& cluster = situation.view.scope;
  const Duration window = finding.duration("loopWindow");
  Count failures = 0;
  for (const auto& [key, member] : entries_under(cluster.all<Member>(), situation.key)) {
    ++finding.context.world.work_done;
    const Timestamp failed_at = member.listed_at + timeout;
    if (awaits_first_node(member, cluster) && failed_at <= member.retired_at.value_or(finding.now()) &&
        finding.now() - failed_at < window)
      ++failures;
  }
  CommonCauses causes;
  if (failures >= finding.count("loopCount"))
    causes.summary = fmt::format(" It is a loop: {} have failed to join in {}.", failures, format_duration(window));
  if (const std::optional<PoolPause> pause = finding.recall(last_long_pause)) {
    causes.summary += fmt::format(" The pool was paused for {} from {}, so its bootstrap token may have expired.",
                                  format_duration(pause->length), format_time(pause->time));
    causes.evidence = pause->seq;
  }
  return causes;
}

Symptoms examine_joining(const PoolSituation& situation, FindingContext& finding) {
  const ClusterView& view = situation.view;
  follow_pauses(situation, finding);
  if (!view.covered()) return std::nullopt;
  if (situation.pool.meta.deleting_since) return no_symptoms;

  const Duration timeout = time_to_join(situation, finding);
  finding.depends_on(timeout.count());
  // All the findings that open in one run share one pass.
  const auto describe = [&situation, &finding, timeout,
                         causes = std::make_shared<std::optional<CommonCauses>>()](Symptom& symptom) {
    if (!*causes) *causes = common_causes(timeout, situation, finding);
    symptom.summary += (*causes)->summary;
    symptom.evidence.push_back((*causes)->evidence);
  };
  std::vector<Symptom> symptoms;
  for (const std::string_view id : finding.subjects([&] { return member_ids_of(situation.key, view.scope); })) {
    const Member* member = find_member(situation.key, id, view.scope);
    if (member == nullptr || member->retired_at || member->leaving || !awaits_first_node(*member, view.scope)) continue;
    const Machine* machine = machine_of(*member, view.scope);
    const Subject subject =
        machine != nullptr ? view.subject(*machine) : view.subject("Instance", {.name = member->provider_id});
    const std::string_view advice = member->provider_id.empty() ? "It has no instance either: check its provider."
                                                                : "Read its console and bootstrap logs.";
    symptoms.push_back(
        {.subject = subject,
         .summary = fmt::format("{} {} has no Node after {}. {}", subject.kind, id, format_duration(timeout), advice),
         .evidence = {member->changed_by},
         .since = member->listed_at,
         .wait = timeout,
         .describe = describe});
  }
  return symptoms;
}

}  // namespace

extern const FindingRule never_joined{
    .type = {"NeverJoined",
             Severity::warning,
             "10m",
             {{"loopCount", "3"}, {"loopWindow", "30m"}, {"tokenLife", "15m"}}},
    .inputs = {RuleInput::members, RuleInput::pool_machines, RuleInput::health_checks},
    .examine_pool = examine_joining};

}  // namespace poolbook
