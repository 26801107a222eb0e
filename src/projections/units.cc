#include "projections/units.h"

#include <algorithm>

#include "projections/actions/catalog.h"
#include "projections/actions/ledger.h"
#include "projections/evidence.h"
#include "projections/findings/catalog.h"
#include "projections/findings/ledger.h"
#include "projections/health_history.h"
#include "projections/object_history.h"
#include "projections/operations/follow.h"
#include "projections/teardown.h"
#include "projections/topology/follow.h"

namespace poolbook {
namespace {

// Returns the owner, or null if there is none of that name.
template <class T>
const T* take_stock(std::string_view kind, const std::string& name, Turn& turn) {
  const T* owner = turn.view.scope.find<T>(name);
  lapse_orphaned_actions(kind, name, owner == nullptr ? nullptr : &owner->meta, turn);
  close_orphaned_findings(kind, name, owner == nullptr ? nullptr : &owner->meta, turn);
  return owner;
}

void run_pool_rules(const std::string& name, Workings& workings, Turn& turn) {
  const ClusterView& view = turn.view;
  if (follow_teardown(name, turn)) return close_orphaned_findings("MachinePool", name, nullptr, turn);
  const auto* pool = take_stock<Pool>("MachinePool", name, turn);
  if (pool == nullptr) return;
  const PoolSituation situation{view, *pool, workings.follow_pool(*pool, turn), assess_infrastructure(*pool, view)};
  follow_operations(*pool, situation.nodes, turn);
  const Subject owner = view.subject("MachinePool", pool->meta);
  run_action_rules<PoolSituation>(pool_action_rules, situation, owner, view.is_paused(pool->meta), turn);
  run_finding_rules<PoolSituation>(pool_finding_rules, situation, owner, turn);
}

void run_check_rules(const std::string& name, Workings& workings, Turn& turn) {
  const ClusterView& view = turn.view;
  const auto* check = take_stock<HealthCheck>("MachineHealthCheck", name, turn);
  if (check == nullptr) return;
  const CheckSituation situation{view, *check, workings.judge(*check, view)};
  for (const Target& target : situation.health.targets) {
    if (target.certain && target.judgement.next_check) turn.wake_at(*target.judgement.next_check);
  }
  follow_health(*check, situation.health, turn);
  const Subject owner = view.subject("MachineHealthCheck", check->meta);
  run_action_rules<CheckSituation>(check_action_rules, situation, owner, view.is_paused(check->meta), turn);
  run_finding_rules<CheckSituation>(check_finding_rules, situation, owner, turn);
}

void run_cluster_rules(Turn& turn) {
  const ClusterSituation situation{turn.view, topology_of(turn.view)};
  follow_topology(situation.topology, turn);
  run_finding_rules<ClusterSituation>(cluster_finding_rules, situation, cluster_owner(turn.view), turn);
}

void run_source_rules(const std::string& source, Turn& turn) {
  const Coverage* coverage = turn.view.state.coverage(source);
  if (coverage == nullptr) return;
  const Subject owner = turn.view.subject("Source", {.name = source});
  run_finding_rules<SourceSituation>(source_finding_rules, {turn.view, *coverage}, owner, turn);
}

}  // namespace

void run_rules(const Unit& unit, Workings& workings, Turn& turn) {
  switch (unit.kind) {
    case Unit::Kind::pool: return run_pool_rules(unit.name, workings, turn);
    case Unit::Kind::check: return run_check_rules(unit.name, workings, turn);
    case Unit::Kind::cluster: return run_cluster_rules(turn);
    case Unit::Kind::source: return run_source_rules(unit.name, turn);
  }
}

void note_change(const Cluster* before, const Cluster* after, Turn& turn) {
  tell_changes(before, after, turn);
  note_topology(after, turn);
}

void note_change(const Pool* before, const Pool* after, Turn& turn) {
  tell_changes(before, after, turn);
  if (before != nullptr) note_edits(*before, after, turn);
  if (before != nullptr) note_operations(*before, after, turn);
  if (after == nullptr) {
    for (const auto& [name, other] : turn.view.scope.all<Pool>())
      turn.wake(Unit::Kind::pool, name);  // They may share Nodes.
    start_teardown(*before, turn);
    forget_suspicions("MachinePool", before->meta.name, turn);
    turn.forget_under<Member>(before->meta.name);
    turn.forget<PoolMemory>(before->meta.name);
  } else if (before != nullptr && before->reported.node_refs != after->reported.node_refs) {
    turn.remember(after->meta.name, PoolMemory{.refs_written_by = turn.cause()});
  }
}

void note_change(const Machine* before, const Machine* after, Turn& turn) {
  tell_changes(before, after, turn);
  note_topology(before, after, turn);
  if (before == nullptr || before->meta.deleting_since || (after != nullptr && !after->meta.deleting_since)) return;
  for (const auto& [name, check] : turn.view.scope.all<HealthCheck>()) note_deleted_machine(check, *before, turn);
}

void note_change(const HealthCheck* before, const HealthCheck* after, Turn& turn) {
  tell_changes(before, after, turn);
  if (after != nullptr) return;
  forget_suspicions("MachineHealthCheck", before->meta.name, turn);
  turn.forget_under<UnhealthyTarget>(before->meta.name);
  turn.forget<CheckMemory>(before->meta.name);
}

// A Node's history is told by its pool, which may list it only later.
void note_change(const Node* /*before*/, const Node* /*after*/, Turn& /*turn*/) {}

void Concerned::by(const Pool& pool) const {
  add(Unit::Kind::pool, pool.meta.name);
  add_cluster();
  // The pool tells whether an unhealthy Machine is meant to go.
  for (const auto& [name, check] : scope.all<HealthCheck>()) {
    if (!entries_under(scope.all<UnhealthyTarget>(), name).empty()) add(Unit::Kind::check, name);
  }
}

void Concerned::by(const Machine& machine) const {
  add_checks_of(machine);
  // A pool's rules look at a Machine only for its mark, for a Node that is not Ready, and for the start-up timeout.
  const auto* node = scope.find<Node>(machine.node);
  if (node != nullptr && (machine.marked_for_deletion || !node->ready)) add_pools_of(*node);
  if (node == nullptr && !machine.pool.empty()) add(Unit::Kind::pool, machine.pool);
}

void Concerned::by(const HealthCheck& check) const {
  add(Unit::Kind::check, check.meta.name);
  add_all_pools();
}

void Concerned::by(const Node& node) const {
  add_pools_of(node);
  for (const Machine* machine : scope.machines_on(node.meta.name)) add_checks_of(*machine);
  add_cluster();
}

void Concerned::by(const Action& action) const {
  units.insert(unit_of(action.owner));
  if (action.overdue_at) add_cluster();
  if (action.closed_at) add_sharers_of(action.target);
}

void Concerned::by(const Finding& finding) const {
  units.insert(unit_of(finding.owner));
  if (finding.closed_at) add_sharers_of(finding.subject);
}

void Concerned::all() const {
  add_all_pools();
  for (const std::string& name : pools_in_teardown(scope)) add(Unit::Kind::pool, name);
  for (const auto& [name, check] : scope.all<HealthCheck>()) add(Unit::Kind::check, name);
  for (const auto& [source, coverage] : scope.all<Coverage>()) add(Unit::Kind::source, source);
  if (scope_name != fleet_scope) add_cluster();
}

void Concerned::add_cluster() const { add(Unit::Kind::cluster, scope_name.substr(scope_name.find('/') + 1)); }

void Concerned::add_all_pools() const {
  for (const auto& [name, pool] : scope.all<Pool>()) add(Unit::Kind::pool, name);
}

void Concerned::add_pools_of(const Node& node) const {
  const auto holders = scope.members_with(node.provider_id);
  if (holders.empty()) return add_all_pools();  // One of them may list it under another spelling.
  for (const auto& [name, pool] : scope.all<Pool>()) {
    if (std::ranges::count(holders, name, &Member::pool) != 0 ||
        std::ranges::count(pool.reported.node_refs, node.meta.name, &NodeRef::name) != 0)
      add(Unit::Kind::pool, name);
  }
}

void Concerned::add_checks_of(const Machine& machine) const {
  for (const auto& [name, check] : scope.all<HealthCheck>()) {
    if (selects(check, machine)) add(Unit::Kind::check, name);
  }
}

// Another owner may still see what one has let go of.
void Concerned::add_sharers_of(const Subject& subject) const {
  if (const auto* machine = subject.kind == "Machine" ? scope.find<Machine>(subject.name) : nullptr)
    add_checks_of(*machine);
  if (const auto* node = subject.kind == "Node" ? scope.find<Node>(subject.name) : nullptr) add_pools_of(*node);
  if (subject.kind == "Instance" ||
      (subject.kind == "Node" && scope.find<Node>(subject.name) == nullptr && scope.all<Pool>().size() > 1))
    add_all_pools();
}

}  // namespace poolbook
