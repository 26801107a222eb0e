#include "projections/kinds/member_changes.h"

#include <algorithm>

#include "projections/members.h"

namespace poolbook {

MemberChange member_change_of(const Pool* pool) {
  if (pool == nullptr) return {.what = MemberChange::What::pool_gone};
  return {.what = MemberChange::What::pool_sized, .desired = pool->replicas};
}

MemberChange member_change_of(const Member& member, const Scope& cluster) {
  const Node* node = member.node ? cluster.find<Node>(member.node->name) : nullptr;
  return {.member = MemberId::of_instance(member.provider_id),
          .listed = !member.retired_at,
          .has_node = member.node.has_value(),
          .ready = member.ready,
          .cordoned = member.cordoned,
          .node = member.last_node.name,
          .version = member.version,
          .zone = node != nullptr ? node->zone : ""};
}

MemberChange member_change_of(const Machine& machine, bool is_unhealthy, const Scope& cluster) {
  const auto* node = cluster.find<Node>(machine.node);
  return {.what = is_unhealthy ? MemberChange::What::unhealthy : MemberChange::What::not_unhealthy,
          .member = MemberId::of_instance(node != nullptr ? node->provider_id : machine.provider_id)};
}

std::vector<MemberChange> standing_members(const std::string& pool, const Scope& cluster) {
  std::vector<const Member*> members;
  for (const auto& [key, member] : entries_under(cluster.all<Member>(), pool)) members.push_back(&member);
  std::ranges::stable_sort(members, {}, &Member::listed_at);

  std::vector<MemberChange> changes{member_change_of(cluster.find<Pool>(pool))};
  for (const Member* member : members) changes.push_back(member_change_of(*member, cluster));
  for (const auto& [key, target] : cluster.all<UnhealthyTarget>()) {
    const auto* machine = cluster.find<Machine>(target.machine);
    if (machine != nullptr && pool_of(*machine, cluster) == pool)
      changes.push_back(member_change_of(*machine, true, cluster));
  }
  return changes;
}

}  // namespace poolbook
