#include "projections/units.h"

#include <algorithm>

#include "projections/actions/catalog.h"
#include "projections/actions/ledger.h"
#include "projections/health_history.h"
#include "projections/membership.h"
#include "projections/object_history.h"

namespace poolbook {
namespace {

void run_pool_rules(const std::string& name, Turn& turn) {
  const ClusterView& view = turn.view;
  const auto* pool = view.scope.find<Pool>(name);
  lapse_orphaned_actions("MachinePool", name, pool == nullptr ? nullptr : &pool->meta, turn);
  if (pool == nullptr) return;
  follow_members(*pool, turn);
  const PoolSituation situation{view, *pool, resolve_nodes(*pool, view)};
  run_action_rules<PoolSituation>(pool_action_rules, situation, view.subject("MachinePool", pool->meta),
                                  view.is_paused(pool->meta), turn);
}

void run_check_rules(const std::string& name, Turn& turn) {
  const ClusterView& view = turn.view;
  const auto* check = view.scope.find<HealthCheck>(name);
  lapse_orphaned_actions("MachineHealthCheck", name, check == nullptr ? nullptr : &check->meta, turn);
  if (check == nullptr) return;
  const CheckSituation situation{view, *check, judge_health(*check, view)};
  for (const Target& target : situation.health.targets) {
    if (target.certain && target.judgement.next_check) turn.wake_at(*target.judgement.next_check);
  }
  follow_health(*check, situation.health, turn);
  run_action_rules<CheckSituation>(check_action_rules, situation, view.subject("MachineHealthCheck", check->meta),
                                   view.is_paused(check->meta), turn);
}

}  // namespace

void run_rules(const Unit& unit, Turn& turn) {
  switch (unit.kind) {
    case Unit::Kind::pool: return run_pool_rules(unit.name, turn);
    case Unit::Kind::check: return run_check_rules(unit.name, turn);
    case Unit::Kind::cluster: return;
  }
}

void note_change(const Cluster* before, const Cluster* after, Turn& turn) { tell_changes(before, after, turn); }

void note_change(const Pool* before, const Pool* after, Turn& turn) {
  tell_changes(before, after, turn);
  if (after == nullptr) {
    turn.forget_under<Member>(before->meta.name);
    turn.forget<PoolMemory>(before->meta.name);
  } else if (before != nullptr && before->reported.node_refs != after->reported.node_refs) {
    turn.remember(after->meta.name, PoolMemory{.refs_written_by = turn.cause()});
  }
}

void note_change(const Machine* before, const Machine* after, Turn& turn) { tell_changes(before, after, turn); }

void note_change(const HealthCheck* before, const HealthCheck* after, Turn& turn) {
  tell_changes(before, after, turn);
  if (after != nullptr) return;
  turn.forget_under<UnhealthyTarget>(before->meta.name);
  turn.forget<CheckMemory>(before->meta.name);
}

// A Node's history is told by its pool, which may list it only later.
void note_change(const Node* /*before*/, const Node* /*after*/, Turn& /*turn*/) {}

void Concerned::by(const Pool& pool) const {
  add(Unit::Kind::pool, pool.meta.name);
  // It may have taken over a Node that another pool was about to delete.
  for (const auto& [key, action] : entries_under(scope.all<Action>(), std::string{delete_retired_node.type}))
    by(action);
}

void Concerned::by(const Machine& machine) const {
  for (const auto& [name, check] : scope.all<HealthCheck>()) {
    if (selects(check, machine)) add(Unit::Kind::check, name);
  }
}

void Concerned::by(const HealthCheck& check) const { add(Unit::Kind::check, check.meta.name); }

void Concerned::by(const Node& node) const {
  for (const auto& [name, pool] : scope.all<Pool>()) {
    const std::vector<NodeRef>& refs = pool.reported.node_refs;
    if (scope.find<Member>(member_key(name, node.provider_id)) != nullptr ||
        std::ranges::find(refs, node.meta.name, &NodeRef::name) != refs.end()) {
      add(Unit::Kind::pool, name);
    }
  }
  for (const Machine* machine : scope.machines_on(node.meta.name)) by(*machine);
}

void Concerned::by(const Action& action) const {
  add(action.owner.kind == "MachinePool" ? Unit::Kind::pool : Unit::Kind::check, action.owner.name);
  // Another check may have the same need.
  const auto* machine = action.target.kind == "Machine" ? scope.find<Machine>(action.target.name) : nullptr;
  if (machine != nullptr) by(*machine);
}

void Concerned::all() const {
  for (const auto& [name, pool] : scope.all<Pool>()) add(Unit::Kind::pool, name);
  for (const auto& [name, check] : scope.all<HealthCheck>()) add(Unit::Kind::check, name);
}

}  // namespace poolbook
