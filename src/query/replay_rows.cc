#include "query/replay_rows.h"

#include <utility>

#include "projections/health/health.h"
#include "projections/members.h"

namespace poolbook {
namespace {

void add_verdict(const Judgement& judgement, PoolRow& row) {
  const bool is_worse = row.verdict.empty() || judgement.verdict == Verdict::unhealthy ||
                        (judgement.verdict == Verdict::pending && row.verdict != name_of(Verdict::unhealthy));
  if (!is_worse) return;
  row.verdict = name_of(judgement.verdict);
  row.message = judgement.message;
  row.next_check = judgement.next_check;
}

const std::string& row_key_of(const Machine& machine, const Scope& cluster) {
  if (machine.pool.kind() != machine_pool_kind) return machine.meta.name;
  const auto* node = cluster.find<Node>(machine.node);
  const std::string& provider_id = node != nullptr ? node->provider_id : machine.provider_id;
  return provider_id.empty() ? machine.meta.name : provider_id;
}

// By name.
std::map<std::string_view, const Machine*> machines_near(const std::string& key, const Scope& cluster) {
  std::map<std::string_view, const Machine*> machines;
  if (const auto* named = cluster.find<Machine>(key)) machines.emplace(named->meta.name, named);
  for (const Machine* machine : cluster.index().machines_with(key)) machines.emplace(machine->meta.name, machine);
  for (const Node* node : cluster.index().nodes_with(key)) {
    for (const Machine* machine : cluster.index().machines_on(node->meta.name))
      machines.emplace(machine->meta.name, machine);
  }
  return machines;
}

}  // namespace

void RowTracker::note(const EntryChange& change) {
  if (change.table == table_of<Node>()) changed_nodes_.insert(change.key);
  if (change.table == table_of<Machine>()) changed_machines_.insert(change.key);
  if (change.table == table_of<Member>()) changed_members_.insert(change.key);
  if (change.table == table_of<Cluster>() || change.table == table_of<HealthCheck>() ||
      change.table == table_of<Coverage>())
    has_changed_broadly_ = true;
}

void RowTracker::find_stale_rows(const ClusterView& view) {
  const Scope& cluster = view.scope;
  are_all_stale_ = std::exchange(nodes_covered_, view.nodes_covered) != view.nodes_covered;
  are_all_stale_ = std::exchange(has_changed_broadly_, false) || are_all_stale_;
  stale_keys_.clear();
  for (; !timeouts_.empty() && timeouts_.begin()->first <= view.now; timeouts_.erase(timeouts_.begin()))
    stale_keys_.insert(timeouts_.begin()->second);
  for (const std::string& key : std::exchange(changed_members_, {})) {
    const std::string id = key.substr(key.find('/') + 1);
    stale_keys_.insert(id);
    for (const Machine* machine : cluster.index().machines_with(id)) changed_machines_.insert(machine->meta.name);
  }
  for (const std::string& name : std::exchange(changed_nodes_, {})) {
    if (const auto* node = cluster.find<Node>(name)) stale_keys_.insert(node->provider_id);
    for (const Machine* machine : cluster.index().machines_on(name)) changed_machines_.insert(machine->meta.name);
  }
  for (const std::string& name : std::exchange(changed_machines_, {})) {
    if (auto earlier = key_by_machine_.extract(name)) stale_keys_.insert(std::move(earlier.mapped()));
    if (const auto* machine = cluster.find<Machine>(name)) stale_keys_.insert(row_key_of(*machine, cluster));
  }
}

void RowTracker::update(const PoolKey& pool, const ClusterView& view, PoolRows& changed,
                        std::vector<std::string>& gone) {
  const auto* facts = view.scope.find<Pool>(pool);
  const auto [known, is_new] = rows_.try_emplace(pool);
  PoolRows& rows = known->second;
  std::set<std::string> all_keys;
  const bool looks_at_all = is_new || are_all_stale_ || facts == nullptr;
  if (looks_at_all) {
    for (const auto& [key, row] : rows) all_keys.insert(key);
    for (const auto& [key, member] : entries_under(view.scope.all<Member>(), pool)) all_keys.insert(member.id());
    for (const auto& [name, machine] : view.scope.all<Machine>()) {
      if (pool_of(machine, view.scope) == pool) all_keys.insert(row_key_of(machine, view.scope));
    }
  }
  for (const std::string& key : looks_at_all ? all_keys : stale_keys_) {
    const std::optional<PoolRow> row = facts != nullptr ? row_of(*facts, key, view) : std::nullopt;
    if (!row) {
      if (rows.erase(key) != 0) gone.push_back(key);
    } else if (const auto [slot, is_added] = rows.try_emplace(key); is_added || slot->second != *row) {
      changed[key] = slot->second = *row;
    }
  }
  if (facts == nullptr) rows_.erase(known);
}

std::optional<PoolRow> RowTracker::row_of(const Pool& pool, const std::string& key, const ClusterView& view) {
  std::optional<PoolRow> row;
  if (const Member* member = find_member(pool.key(), key, view.scope); member != nullptr && !member->retired_at) {
    if (const Node* node = member->node ? view.scope.find<Node>(member->node->name) : nullptr) {
      row = {.node = node->meta.name,
             .status = std::string{node->ready ? "Ready" : "NotReady"} + (node->cordoned ? ",SchedulingDisabled" : ""),
             .version = node->version,
             .zone = node->zone};
    } else if (is_known_missing(member->listed_at, view.node_coverage())) {
      row.emplace();
    }
  }
  auto machines = machines_near(key, view.scope);
  std::erase_if(machines, [&](const auto& each) {
    return row_key_of(*each.second, view.scope) != key || pool_of(*each.second, view.scope) != pool.key();
  });
  for (const auto& [name, machine] : machines) {
    (row ? *row : row.emplace()).machine = name;
    key_by_machine_[machine->meta.name] = key;
  }
  for (const auto& [check_name, check] : view.scope.all<HealthCheck>()) {
    for (const auto& [name, machine] : machines) {
      const std::optional<Target> target = judge_machine(*machine, check, view);
      if (target) add_verdict(target->judgement, *row);
      if (target && target->next_timeout) timeouts_.emplace(*target->next_timeout, key);
    }
  }
  return row;
}

}  // namespace poolbook
