#include "audit/exports/owners.h"

#include <algorithm>

#include "codec/changes.h"
#include "projections/kinds/group_labels.h"
#include "store/index/merged_scan.h"
#include "store/index/state_index.h"
#include "store/keys.h"

namespace poolbook {

PoolId OwnerFinder::pool_of(const Intent& intent, const VersionEntry& version) {
  const ObjectId& id = intent.id;
  if (const auto* machine = std::get_if<Machine>(&intent.member))
    return PoolId::of(version.cluster, pool_of_owner(machine->pool, version));
  if (const auto* node = std::get_if<Node>(&intent.member))
    return PoolId::of(version.cluster, pool_of_node(*node, version));
  if (intent.role == Governed::infrastructure) return pool_of_infrastructure(intent, version);
  if (intent.role == Governed::node_pool) return PoolId::of(ClusterId::from_text(id.source), {id.kind, id.name});
  return is_pool_kind(id.kind) ? PoolId{id.ns, id.name, id.kind} : PoolId{};
}

ClusterId OwnerFinder::cluster_of(const Intent& intent, const VersionEntry& version) {
  const ObjectId& id = intent.id;
  if (!version.cluster.empty() || intent.role != Governed::control_plane ||
      intent.rules == RegisterRules::first_release)
    return version.cluster;
  const Key object = Key{}.raw(versions_prefix(id.source)).name(id.group).name(id.kind).name(id.ns).name(id.name);
  Scan later = snapshot_.scan(Family::index, object);
  for (bool found = later.seek(Key{}.add(version.seq)); found; found = later.next()) {
    if (later.value().empty()) continue;
    const Sequence seq = version_until(id, sequence_in(later.key())).value();
    const bool is_same_life = read_intent(log_.event(seq), intent.rules).is_same_life(intent);
    return is_same_life ? ClusterId::from_text(later.value()) : ClusterId{};
  }
  return {};
}

// A selection's base has only its own part of the fleet, so a version in the base must be asked for too.
std::optional<Sequence> OwnerFinder::version_until(const ObjectId& id, Sequence seq) {
  const std::optional<Sequence> found = attribution_.version_until(id, seq);
  if (found && dependencies_ != nullptr) dependencies_->consulted.insert(*found);
  return found;
}

Facts OwnerFinder::facts_at(const ObjectId& id, Sequence seq) {
  const std::optional<Sequence> found = version_until(id, seq);
  return found ? std::get<Version>(decode_change(log_.event(*found))).facts : Facts{};
}

PoolId OwnerFinder::pool_of_infrastructure(const Intent& intent, const VersionEntry& version) const {
  if (version.cluster.empty()) return {};
  State state;
  const std::string scope = cluster_scope(version.cluster);
  load_scope(snapshot_, scope, version.seq, state, only_tables<Pool>());
  for (const auto& [key, pool] : state.scope(scope).all<Pool>()) {
    if (pool.infrastructure_kind != intent.id.kind || pool.infrastructure_name != intent.id.name) continue;
    const bool goes_with_it = pool.meta.deleting_since && (intent.is_deleting || intent.is_gone());
    return goes_with_it ? PoolId{} : pool.id();
  }
  return {};
}

PoolKey OwnerFinder::pool_of_owner(const PoolKey& owner, const VersionEntry& version) {
  if (owner.kind() != machine_set_kind) return owner;
  const Facts facts = facts_at(cluster_api_id(machine_set_kind, {version.cluster.ns, owner.name()}), version.seq);
  const auto* set = std::get_if<MachineSet>(&facts);
  return set != nullptr ? PoolKey{deployment_kind, set->deployment} : owner;
}

PoolKey OwnerFinder::pool_of_node(const Node& node, const VersionEntry& version) {
  // Karpenter can get its Nodes from Cluster API, and they are then its own.
  if (PoolKey labelled = pool_by_labels(node, Settings{}); labelled.kind() == node_pool_kind) return labelled;
  if (is_pool_kind(node.owner.kind)) return pool_of_owner({node.owner.kind, node.owner.name}, version);
  // A MachinePool lists a Node's instance before its controller annotates the Node.
  const ObjectId pools = cluster_api_id(machine_pool_kind, {version.cluster.ns, ""});
  const Key prefix = Key{}.raw(versions_prefix(pools.source)).name(pools.group).name(pools.kind).name(pools.ns);
  for (const std::string& name : names_under(snapshot_, prefix)) {
    const ObjectId id = cluster_api_id(machine_pool_kind, {pools.ns, name});
    if (poolbook::version_until(snapshot_, id, version.seq).value_or(VersionEntry{}).cluster != version.cluster)
      continue;
    const Facts facts = facts_at(id, version.seq);
    const auto* pool = std::get_if<Pool>(&facts);
    if (pool != nullptr && std::ranges::count(pool->provider_ids, node.provider_id) != 0) return pool->key();
  }
  return pool_by_labels(node, settings_at(snapshot_, version.seq));
}

Settings settings_at(const ReadSnapshot& snapshot, Sequence seq) {
  State state;
  load_scope(snapshot, std::string{fleet_scope}, seq, state, only_tables<SettingsRecord>());
  return settings_of(state);
}

}  // namespace poolbook
