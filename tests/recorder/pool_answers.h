#pragma once

// What a reply says of a pool, as a text: worked out from the state, and read from the index of pools.

#include <fmt/ranges.h>

#include "projections/kinds/membership.h"
#include "projections/members.h"
#include "query/pools.h"

namespace poolbook {

inline std::string answer_of(const Pool& pool, Count instances, const CurrentMembers& counts, const PoolLists& lists,
                             const ClusterView& view) {
  const Infrastructure infrastructure = assess_infrastructure(pool, view);
  std::string text =
      fmt::format("{} {} {} paused {}\n{} listed, {} joined, {} ready, {}\nmissing {}\nreported {}\n{} {} {}",
                  pool.meta.uid, pool.replicas.value_or(-1), pool.version, view.is_paused(pool.meta), instances,
                  counts.joined, counts.ready, counts.by_version, lists.missing_provider_ids, lists.reported_nodes,
                  infrastructure.gate, static_cast<int>(infrastructure.cloud), fmt::join(infrastructure.drift, ","));
  for (const MemberRow& row : lists.joined) {
    text += fmt::format("\n{} {} {} {} {} {} {}", row.provider_id, row.node->ref.name, row.node->ref.uid,
                        row.node->ready, row.node->cordoned, row.node->version, row.node->zone);
  }
  return text;
}

// Both are empty if there is no such pool.
inline std::string answer_from_state(const PoolKey& key, const ClusterView& view) {
  const auto* pool = view.scope.find<Pool>(key);
  if (pool == nullptr) return "";
  const PoolNodes nodes = resolve_nodes(*pool, view);
  CurrentMembers counts{.joined = nodes.joined(), .ready = nodes.ready};
  const Count unlisted = std::ranges::count_if(
      current_members(*pool, view.scope), [](const Member* member) { return member->basis != Member::Basis::list; });
  PoolLists lists{.missing_provider_ids = {nodes.missing_provider_ids.begin(), nodes.missing_provider_ids.end()}};
  for (const Node* node : nodes.nodes) {
    ++counts.by_version[node->version];
    lists.joined.push_back(
        {node->provider_id, "",
         MemberNode{{node->meta.name, node->meta.uid}, node->version, node->zone, node->ready, node->cordoned}});
  }
  for (const NodeRef& ref : pool->reported.node_refs) lists.reported_nodes.push_back(ref.name);
  return answer_of(*pool, std::ssize(pool->provider_ids) + unlisted, counts, lists, view);
}

inline std::string answer_from_index(const ReadSnapshot& snapshot, Moment moment, const PoolId& id,
                                     std::size_t limit) try {
  const PoolState pool = read_pool(snapshot, moment, id, {.limit = limit});
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  PoolLists lists = pool.lists;
  while (lists.next) {
    const PoolLists page = read_pool(snapshot, moment, id, {.limit = limit, .start = lists.next}).lists;
    append(lists.joined, page.joined);
    append(lists.missing_provider_ids, page.missing_provider_ids);
    append(lists.reported_nodes, page.reported_nodes);
    lists.next = page.next;
  }
  return answer_of(pool.facts, pool.instances, pool.counts, lists, pool.view());
} catch (const NotFoundError&) {
  return "";
}

// Holds the Member rows, which the engine keeps up to date, against the facts.
inline std::vector<std::string> faults_in_membership(const ClusterView& view) {
  const Scope& cluster = view.scope;
  std::vector<std::string> faults;
  std::map<std::string, std::set<std::string>> rows_by_node;
  for (const auto& [key, member] : cluster.all<Member>()) {
    if (cluster.find<Pool>(member.pool) == nullptr) faults.push_back(key + " has no pool");
    if (member.retired_at) continue;
    if (member.basis == Member::Basis::machine && machine_of(member, cluster) == nullptr)
      faults.push_back(key + " has no Machine");
    if (member.basis == Member::Basis::node && !member.node) faults.push_back(key + " has no Node");
    if (!member.node) continue;
    const auto* node = cluster.find<Node>(member.node->name);
    if (node == nullptr || node->ready != member.ready || node->meta.uid != member.node->uid)
      faults.push_back(key + " is stale");
    // Two MachinePools can list one instance, which is a finding.
    const bool is_second_listing =
        member.basis == Member::Basis::list && listing_of(member.provider_id, cluster) != &member;
    if (!is_second_listing) rows_by_node[member.node->name].insert(key);
  }
  for (const auto& [name, node] : cluster.all<Node>()) {
    const Membership due = membership_of(node, view);
    if (rows_by_node[name] != std::set{member_key(due.pool, due.id)})
      faults.push_back(fmt::format("Node {} is {}, not {}", name, rows_by_node[name], member_key(due.pool, due.id)));
  }
  for (const auto& [name, machine] : cluster.all<Machine>()) {
    const PoolKey pool = pool_of(machine, cluster);
    const Member* member = find_member(pool, name, cluster);
    const bool is_due = pool.kind() != machine_pool_kind && cluster.find<Pool>(pool) != nullptr;
    if (is_due && (member == nullptr || member->retired_at))
      faults.push_back(fmt::format("Machine {} is no member of {}", name, pool.text()));
  }
  for (const auto& [key, pool] : cluster.all<Pool>()) {
    if (pool.is_implied && cluster.index().counts_of(pool.key()).members == 0) faults.push_back(key + " is empty");
  }
  return faults;
}

}  // namespace poolbook
