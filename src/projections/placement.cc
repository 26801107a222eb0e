#include "projections/placement.h"

#include "model/audit_entry.h"
#include "projections/clouds/infrastructure.h"
#include "projections/engine/dependencies.h"
#include "projections/kinds/pool_kind.h"
#include "projections/members.h"

namespace poolbook {
namespace {

std::string pool_of(const Node& node, const Scope& cluster) {
  if (const Member* holder = first_holder(node.provider_id, cluster)) return holder->pool;
  return find_pool_kind(node.owner.kind) != nullptr ? node.owner.name : "";
}

Placement place_in(std::string_view home, const std::string& pool) {
  const ClusterId cluster = cluster_of_scope(home);
  return {.cluster = cluster, .pool = pool.empty() ? PoolId{} : PoolId{cluster.ns, pool}};
}

// An object as the state knows it, or an infrastructure pool by the pool that refers to it.
Placement place_known(const ObjectId& id, const State& state) {
  if (const Presence* presence = state.presence(id); presence != nullptr && !cluster_of_scope(presence->home).empty()) {
    const Scope& cluster = state.scope(presence->home);
    if (find_pool_kind(id.kind) != nullptr) return place_in(presence->home, id.name);
    if (id.kind == "Machine") return place_in(presence->home, pool_of(*cluster.find<Machine>(id.name), cluster));
    if (id.kind == "Node") return place_in(presence->home, pool_of(*cluster.find<Node>(id.name), cluster));
    return place_in(presence->home, "");
  }
  std::vector<ReconcileKey> pools;
  if (id.source == management_source && !id.ns.empty() && id.kind.ends_with("Pool"))
    pools = pools_behind(InfraPool{.meta = {.ns = id.ns, .name = id.name}, .kind = id.kind}, state);
  if (is_cloud_source(id.source)) pools = pools_behind(CloudGroup{.meta = {.name = id.name}}, state);
  if (pools.size() == 1) return place_in(pools[0].scope, pools[0].name);
  return place_in(coverage_scope(id.source), "");
}

}  // namespace

Placement place(const Version& version, const State& state) {
  const std::string home = home_of(version);
  if (version.regarding && version.id.kind != "Event")
    return {.cluster = {version.regarding->ns, version.regarding->name}};
  if (cluster_of_scope(home).empty()) return place_known(version.regarding.value_or(version.id), state);
  const Scope& cluster = state.scope(home);
  if (const auto* machine = std::get_if<Machine>(&version.facts)) return place_in(home, pool_of(*machine, cluster));
  if (const auto* node = std::get_if<Node>(&version.facts)) return place_in(home, pool_of(*node, cluster));
  return place_in(home, std::holds_alternative<Pool>(version.facts) ? version.id.name : "");
}

std::string home_of(const Version& version) {
  return std::visit(
      [&]<class T>([[maybe_unused]] const T& facts) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "";
        } else if constexpr (std::is_same_v<T, Node> || std::is_same_v<T, Canary>) {
          return cluster_scope(ClusterId::from_text(version.id.source));
        } else if constexpr (std::is_same_v<T, InfraPool>) {
          return infrastructure_scope(version.id.ns);
        } else if constexpr (std::is_same_v<T, CloudGroup>) {
          return std::string{cloud_scope};
        } else if constexpr (std::is_same_v<T, Cluster>) {
          return cluster_scope({version.id.ns, version.id.name});
        } else {
          return cluster_scope({version.id.ns, facts.cluster});
        }
      },
      version.facts);
}

Placement place(const Change& change, const State& state) {
  if (const auto* version = std::get_if<Version>(&change)) return place(*version, state);
  if (const auto* coverage = std::get_if<Coverage>(&change))
    return place_in(coverage_scope(coverage->source.text()), "");
  if (const auto* audit = std::get_if<AuditEvidence>(&change))
    return place_in(coverage_scope((*audit)->target.source), "");
  if (const auto* action = std::get_if<Action>(&change)) {
    return {.cluster = action->owner.cluster_id(), .pool = action->pool};
  }
  if (const auto* finding = std::get_if<Finding>(&change)) {
    return {.cluster = cluster_of_scope(key_of(finding->owner).scope), .pool = finding->pool};
  }
  return {};
}

}  // namespace poolbook
