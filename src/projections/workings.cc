#include "projections/workings.h"

#include <cassert>

#include "projections/membership.h"

namespace poolbook {

void Workings::note(const Node* before, const Node* after, const Scope& cluster) {
  for (const Node* node : {before, after}) {
    if (node == nullptr) continue;
    note_for_pools(*node, cluster, true);
    for (const Machine* machine : cluster.machines_on(node->meta.name)) note_for_checks(*machine, cluster);
  }
}

void Workings::note(const Machine* before, const Machine* after, const Scope& cluster) {
  for (const Machine* machine : {before, after}) {
    if (machine == nullptr) continue;
    note_for_checks(*machine, cluster);
    if (const auto* node = cluster.find<Node>(machine->node)) note_for_pools(*node, cluster, false);
  }
}

void Workings::note(const Pool* before, const Pool* after, const Scope& /*cluster*/) {
  const auto known = before != nullptr ? pools_.find(before->meta.name) : pools_.end();
  if (known == pools_.end()) return;
  known->second.nodes.reset();
  if (after == nullptr || before->provider_ids != after->provider_ids) pools_.erase(known);
}

void Workings::note_for_pools(const Node& node, const Scope& cluster, bool is_of_node_itself) {
  for (const Member* member : cluster.members_with(node.provider_id)) {
    const auto known = pools_.find(member->pool);
    if (known == pools_.end()) continue;
    known->second.changed_ids->insert(node.provider_id);
    if (is_of_node_itself) known->second.nodes.reset();
  }
}

void Workings::note_for_checks(const Machine& machine, const Scope& cluster) {
  for (auto& [name, known] : checks_) {
    if (!selects(*cluster.find<HealthCheck>(name), machine)) continue;
    withdraw_verdict(known.health, machine);
    known.changed_machines.insert(machine.meta.name);
  }
}

const PoolNodes& Workings::follow_pool(const Pool& pool, Turn& turn) {
  OfPool& known = pools_[pool.meta.name];
  follow_members(pool, known.changed_ids, turn);
  known.changed_ids.emplace();
  if (!known.nodes) known.nodes = resolve_nodes(pool, turn.view);
  assert(known.nodes == resolve_nodes(pool, turn.view));
  return *known.nodes;
}

const Health& Workings::judge(const HealthCheck& check, const ClusterView& view) {
  const auto [slot, is_new] = checks_.try_emplace(check.meta.name);
  OfCheck& known = slot->second;
  if (is_new) return known.health = judge_health(check, view);
  judge_again(known.health, known.changed_machines, check, view);
  known.changed_machines.clear();
  assert(known.health == judge_health(check, view));
  return known.health;
}

}  // namespace poolbook
