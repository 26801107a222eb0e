#include "projections/clouds/cloud_events.h"

#include <algorithm>

#include "model/group_claims.h"
#include "projections/engine/finding_rule.h"
#include "projections/kinds/member_rows.h"

namespace poolbook {
namespace {

std::vector<ReconcileKey> pools_of_group(const CloudEvent& event, const State& state) {
  if (event.group.empty()) return {};
  return pools_where(state, "", [&](const Pool& pool) {
    if (pool.infrastructure_name != event.group) return false;
    const InfraPool* object = infrastructure_pool_of(pool, state);
    const std::string there = object != nullptr ? object->group_source : "";
    return (there.empty() || source_includes(there, event.source) || source_includes(event.source, there)) &&
           !is_anothers_event(pool.meta.ns, event, state);
  });
}

// Anyone can list any instance, so an instance belongs to the namespace that listed it first. A pool that has the name
// of the event's group is judged by that group alone.
void add_pools_of_instance(const std::string& instance, const CloudEvent& event, const State& state,
                           std::set<ReconcileKey>& pools) {
  struct Listing {
    ReconcileKey key;
    const Pool* pool;
    Timestamp since;
  };
  std::vector<Listing> listings;
  for (const auto& [name, cluster] : state.scopes_starting(cluster_scope_prefix)) {
    for (const Member* member : cluster.index().members_of_instance(instance))
      listings.push_back(
          {{name, ReconcileKey::Kind::pool, member->pool.text()}, cluster.find<Pool>(member->pool), member->listed_at});
  }
  for (const Listing& own : listings) {
    const auto came_first = [&](const Listing& other) {
      return other.pool->meta.ns != own.pool->meta.ns && other.since <= own.since;
    };
    if ((event.group.empty() || own.pool->infrastructure_name != event.group) &&
        std::ranges::none_of(listings, came_first))
      pools.insert(own.key);
  }
}

void note_end_of_instance(const std::string& instance, const PoolKey& pool, const CloudEvent& event,
                          RuleContext& context) {
  const auto members = context.view.scope.index().members_of_instance(instance);
  for (const Member* known : std::vector(members.begin(), members.end())) {
    // Google Cloud gives a new instance the name of the one that it replaces.
    if (known->pool != pool || event.occurred_at < known->joined_at) continue;
    Member member = *known;
    member.reclaimed = member.reclaimed || event.what == CloudEvent::What::spot_reclaim;
    if (event.what == CloudEvent::What::terminated && event.occurred_at < member.ended_at.value_or(Timestamp::max())) {
      member.ended_at = event.occurred_at;
      member.ended_by = context.cause();
    }
    if (member != *known) put_member(std::move(member), context);
  }
}

}  // namespace

void follow_cloud_event(const CloudEvent& event, World& world) {
  if (event.what == CloudEvent::What::unreadable || (event.what == CloudEvent::What::other && !event.failed)) return;
  const std::vector<ReconcileKey> of_group = pools_of_group(event, world.state);
  std::set<ReconcileKey> pools{of_group.begin(), of_group.end()};
  for (const std::string& instance : event.instances) add_pools_of_instance(instance, event, world.state, pools);
  for (const ReconcileKey& key : pools) {
    apply_in_cluster(key.scope, world, [&](RuleContext& context) {
      for (const std::string& instance : event.instances) {
        if (!event.failed) note_end_of_instance(instance, PoolKey::from_text(key.name), event, context);
      }
      notify_rules({PoolKey::from_text(key.name), &event}, context);
    });
  }
}

}  // namespace poolbook
