#include "projections/health_history.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "projections/node_refs.h"
#include "projections/timeline/member_changes.h"

namespace poolbook {
namespace {

void tell_of(const Machine& machine, const HealthCheck& check, HistoryType type, std::string_view what, Turn& turn) {
  MemberChange change = member_change_of(machine, type == HistoryType::machine_unhealthy, turn.view.scope);
  turn.tell({.type = type,
             .subject = turn.view.subject("Machine", machine.meta),
             .summary = fmt::format("Machine {} {}", machine.meta.name, what),
             .pool = turn.view.pool_id(pool_of(machine, turn.view.scope)),
             .check = {turn.view.name.ns, check.meta.name},
             .member_change = std::move(change)});
}

// Its verdict is withdrawn, though it has not recovered.
void tell_unchecked(const UnhealthyTarget& target, const HealthCheck& check, Turn& turn) {
  const auto* machine = turn.view.scope.find<Machine>(target.machine);
  if (machine == nullptr || machine->meta.uid != target.uid) return;
  tell_of(*machine, check, HistoryType::machine_unchecked, fmt::format("is no longer judged by {}", check.meta.name),
          turn);
}

void follow_targets(const HealthCheck& check, const Health& health, Turn& turn) {
  std::map<std::string, UnhealthyTarget> earlier;
  for (const auto& [key, known] : entries_under(turn.view.scope.all<UnhealthyTarget>(), check.meta.name)) {
    earlier.emplace(known.machine, known);
  }
  std::set<std::string> recovered;
  for (const auto& [machine, judgement, certain] : health.targets) {
    const auto known = earlier.find(machine->meta.name);
    const bool was_unhealthy = known != earlier.end() && known->second.uid == machine->meta.uid;
    const bool is_unhealthy = judgement.verdict == Verdict::unhealthy;
    if (certain && is_unhealthy && !(was_unhealthy && known->second.reason == judgement.reason)) {
      tell_of(*machine, check, HistoryType::machine_unhealthy, fmt::format("is unhealthy: {}", judgement.message),
              turn);
      turn.remember(check.meta.name + '/' + machine->meta.name,
                    UnhealthyTarget{.machine = machine->meta.name,
                                    .uid = machine->meta.uid,
                                    .reason = std::string{judgement.reason},
                                    .since = was_unhealthy ? known->second.since : turn.view.now});
    }
    if (certain && was_unhealthy && !is_unhealthy && judgement.verdict != Verdict::unjudged) {
      tell_of(*machine, check, HistoryType::machine_recovered, "is no longer unhealthy", turn);
      recovered.insert(machine->meta.name);
    }
    if (!certain || is_unhealthy) earlier.erase(machine->meta.name);
  }
  for (const auto& [machine, known] : earlier) {
    if (!recovered.contains(machine)) tell_unchecked(known, check, turn);
    turn.forget<UnhealthyTarget>(check.meta.name + '/' + machine);
  }
}

void follow_limit(const HealthCheck& check, const Health& health, Turn& turn) {
  const auto* memory = turn.view.scope.find<CheckMemory>(check.meta.name);
  const bool any_unhealthy = !entries_under(turn.view.scope.all<UnhealthyTarget>(), check.meta.name).empty();
  const bool blocked = any_unhealthy && !health.remediation_allowed();
  if (!health.certain || blocked == (memory != nullptr && memory->remediation_blocked)) return;
  turn.remember(check.meta.name, CheckMemory{.remediation_blocked = blocked});
  turn.tell({.type = blocked ? HistoryType::limit_exceeded : HistoryType::limit_restored,
             .subject = turn.view.subject("MachineHealthCheck", check.meta),
             .summary = fmt::format("Remediation is {} blocked: {} of {} targets are not healthy, and the limit is {}",
                                    blocked ? "now" : "no longer", health.not_healthy(), health.targets.size(),
                                    health.limit_spec),
             .check = {turn.view.name.ns, check.meta.name}});
}

}  // namespace

void follow_health(const HealthCheck& check, const Health& health, Turn& turn) {
  follow_targets(check, health, turn);
  follow_limit(check, health, turn);
}

void tell_verdicts_withdrawn(const HealthCheck& check, Turn& turn) {
  for (const auto& [key, target] : entries_under(turn.view.scope.all<UnhealthyTarget>(), check.meta.name))
    tell_unchecked(target, check, turn);
}

}  // namespace poolbook
