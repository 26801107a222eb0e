#include "projections/health/follow.h"

#include <fmt/core.h>

#include "projections/engine/situation.h"
#include "projections/kinds/member_changes.h"

namespace poolbook {
namespace {

void add_verdict_item(HistoryType type, const Machine& machine, const HealthCheck& check, std::string_view what,
                      RuleContext& context) {
  const ClusterView& view = context.view;
  context.add_history({.type = type,
                       .subject = view.subject(machine),
                       .summary = fmt::format("Machine {} {}", machine.meta.name, what),
                       .pool = view.pool_id(pool_of(machine, view.scope)),
                       .check = {view.name.ns, check.meta.name},
                       .member_change = member_change_of(machine, type == HistoryType::machine_unhealthy, view.scope)});
}

// The Machine is no longer found unhealthy, though it has not recovered.
void withdraw_verdict(const UnhealthyTarget& known, const HealthCheck& check, RuleContext& context) {
  const auto* machine = context.view.scope.find<Machine>(known.machine);
  if (machine != nullptr && machine->meta.uid == known.uid)
    add_verdict_item(HistoryType::machine_unchecked, *machine, check, "is no longer judged by " + check.meta.name,
                     context);
  context.erase<UnhealthyTarget>(target_key(check, known.machine));
}

// Returns whether the target's entry, if it still has one, is to stay.
bool follow_target(const Target& target, const HealthCheck& check, RuleContext& context) {
  if (!target.certain) return true;
  const Machine& machine = *target.machine;
  const Judgement& judgement = target.judgement;
  const std::string key = target_key(check, machine.meta.name);
  const auto* known = context.view.scope.find<UnhealthyTarget>(key);
  const bool was_unhealthy = known != nullptr && known->uid == machine.meta.uid;
  if (judgement.verdict != Verdict::unhealthy) {
    if (was_unhealthy && judgement.verdict != Verdict::unjudged) {
      add_verdict_item(HistoryType::machine_recovered, machine, check, "is no longer unhealthy", context);
      context.erase<UnhealthyTarget>(key);
    }
    return false;
  }
  if (was_unhealthy && known->reason == judgement.reason) return true;
  add_verdict_item(HistoryType::machine_unhealthy, machine, check, "is unhealthy: " + judgement.message, context);
  context.put(key, UnhealthyTarget{.machine = machine.meta.name,
                                   .uid = machine.meta.uid,
                                   .reason = std::string{judgement.reason},
                                   .since = was_unhealthy ? known->since : context.view.now});
  return true;
}

void follow_limit(const HealthCheck& check, const Health& health, RuleContext& context) {
  const auto* memory = context.view.scope.find<CheckMemory>(check.meta.name);
  const bool blocked = !health.unhealthy.empty() && !health.remediation_allowed();
  if (!health.certain || blocked == (memory != nullptr && memory->remediation_blocked)) return;
  context.put(check.meta.name, CheckMemory{.remediation_blocked = blocked});
  context.add_history(
      {.type = blocked ? HistoryType::limit_exceeded : HistoryType::limit_restored,
       .subject = context.view.subject(check),
       .summary =
           fmt::format("Remediation is {} blocked: {} of {} targets are not healthy, and the limit is {}",
                       blocked ? "now" : "no longer", health.not_healthy(), health.targets.size(), health.limit_spec),
       .check = {context.view.name.ns, check.meta.name}});
}

// All Machines, and after them the unhealthy ones that are gone.
SubjectNames machines_to_judge(const HealthCheck& check, const Scope& cluster) {
  SubjectNames names = names_in(cluster.all<Machine>());
  for (const auto& [key, known] : entries_under(cluster.all<UnhealthyTarget>(), check.meta.name)) {
    if (cluster.find<Machine>(known.machine) == nullptr) names.emplace_back(known.machine);
  }
  return names;
}

}  // namespace

void follow_health(const HealthCheck& check, Health& health, RuleRun& run) {
  RuleContext& context = run.context;
  std::vector<std::string> to_withdraw;
  for (const std::string_view name : run.subjects([&] { return machines_to_judge(check, context.view.scope); })) {
    const Target* target = health.judge_again(name, check, context.view);
    if (target != nullptr && target->certain && target->next_timeout) run.requeue_at(*target->next_timeout, name);
    if (target == nullptr || !follow_target(*target, check, context)) to_withdraw.push_back(target_key(check, name));
  }
  for (const std::string& key : to_withdraw) {
    if (const auto* known = context.view.scope.find<UnhealthyTarget>(key)) withdraw_verdict(*known, check, context);
  }
  health.apply_limit(check, context.view);
  follow_limit(check, health, context);
}

void withdraw_verdicts(const HealthCheck& check, RuleContext& context) {
  const auto verdicts = [&] { return entries_under(context.view.scope.all<UnhealthyTarget>(), check.meta.name); };
  while (!verdicts().empty()) withdraw_verdict(verdicts().front().second, check, context);
  context.erase<CheckMemory>(check.meta.name);
}

void check_counts(const Health& health, const HealthCheck& check, const ClusterView& view) {
  const Health fresh = judge_health(check, view);
  // In a gap no timeout is followed.
  check_invariant(fresh.targets.size() == health.targets.size() && fresh.healthy == health.healthy &&
                      fresh.certain == health.certain && (!fresh.certain || fresh.unhealthy == health.unhealthy),
                  "the health check's verdicts differ from a recount");
}

}  // namespace poolbook
