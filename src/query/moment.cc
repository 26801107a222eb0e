#include "query/moment.h"

#include <fmt/core.h>

#include <utility>

#include "model/group_claims.h"
#include "projections/clouds/infrastructure.h"
#include "store/index/event_index.h"
#include "store/index/history_index.h"
#include "store/index/pool_index.h"
#include "store/log/log.h"

namespace poolbook {

namespace {

// A name that no pool has gets the default kind, which would mislead.
std::string pool_in_error(const PoolId& pool) {
  return fmt::format("{} {}{}", pool.kind == machine_pool_kind ? "pool" : pool.kind, pool.text(),
                     pool.cluster.empty() ? "" : " in cluster " + pool.cluster);
}

}  // namespace

Moment moment_at(const ReadSnapshot& snapshot, Timestamp time) {
  if (time < snapshot.floor().clock) snapshot.refuse_pruned(time);
  return {last_event_until(snapshot, time), time};
}

void check_log_reaches(const ReadSnapshot& snapshot, Sequence seq) {
  if (seq > snapshot.head().seq) {
    throw NotFoundError(fmt::format("there is no event {}: the log ends at {}", seq.value, snapshot.head().seq.value));
  }
  snapshot.refuse_pruned(seq);
}

Moment moment_after(const ReadSnapshot& snapshot, Sequence seq) {
  check_log_reaches(snapshot, seq);
  return {seq, seq == snapshot.floor().seq ? snapshot.floor().clock : LogReader{snapshot}.record(seq).envelope.time};
}

ClusterId cluster_after(const ReadSnapshot& snapshot, const ObjectId& id, Sequence seq) {
  if (id.source != management_source) return ClusterId::from_text(id.source);
  // A malformed version has no cluster, and the rules go on with the one before.
  std::optional<VersionEntry> version = version_until(snapshot, id, seq);
  while (version && version->cluster.empty()) version = version_until(snapshot, id, {version->seq.value - 1});
  return version ? version->cluster : ClusterId{};
}

bool is_standalone(const ReadSnapshot& snapshot) {
  // A bundle can hold a management cluster's objects without its coverage.
  return !has_coverage(snapshot, SourceId::management()) &&
         !snapshot.scan(Family::index, versions_prefix(management_source)).seek("");
}

void check_pool_is_known(const ReadSnapshot& snapshot, const PoolId& pool) {
  if (pool.empty()) return;
  // A pool that is known from its own cluster need not have an object.
  const bool is_known =
      pool.cluster.empty()
          ? version_until(snapshot, object_id_of(pool), snapshot.head().seq).has_value()
          : std::ranges::count(PoolReader{snapshot, snapshot.head().seq}.named({pool.ns, pool.name}), pool) != 0;
  if (!is_known) throw NotFoundError(fmt::format("the log holds no {}", pool_in_error(pool)));
}

std::vector<ClusterId> recorded_clusters(const ReadSnapshot& snapshot, const FleetFilter& filter) {
  std::vector<ClusterId> clusters;
  for (const std::string& scope : scope_names(snapshot, cluster_scope({.ns = filter.ns.value_or("")}))) {
    if (ClusterId id = cluster_of_scope(scope); filter.includes(id)) clusters.push_back(std::move(id));
  }
  return clusters;
}

Data object_at(const ReadSnapshot& snapshot, const ObjectId& id, Sequence seq) {
  const std::optional<VersionEntry> version = version_until(snapshot, id, seq);
  if (!version) return nullptr;
  const Event event = LogReader{snapshot}.event(version->seq);
  return event.envelope.type == EventType::object_deleted ? nullptr : event.data;
}

std::optional<Coverage> coverage_after(const ReadSnapshot& snapshot, const SourceId& source, Sequence seq) {
  State state;
  load_scope(snapshot, coverage_scope(source.text()), seq, state, only_tables<Coverage>());
  const Coverage* coverage = state.coverage(source.text());
  return coverage != nullptr ? std::optional{*coverage} : std::nullopt;
}

FleetAt::FleetAt(const ReadSnapshot& snapshot, Moment moment) : snapshot_(snapshot), moment_(moment) {
  snapshot.refuse_pruned(moment.seq);
}

ClusterView FleetAt::load(const ClusterId& cluster, TableSet tables) {
  if (loaded_tables_.none()) {
    load_scope(snapshot_, std::string{fleet_scope}, moment_.seq, state_);
    settings_ = settings_of(state_);
  }
  if (loaded_ != cluster || (tables & loaded_tables_) != tables) {
    state_.adopt(cluster_scope(std::exchange(loaded_, cluster)), Scope{});
    load_scope(snapshot_, cluster_scope(cluster), moment_.seq, state_,
               [&](std::size_t table, std::string_view /*key*/) { return tables[table]; });
    loaded_tables_ = tables;
  }
  return {state_, cluster, settings_, moment_.time};
}

ClusterView FleetAt::cluster_with(const PoolId& pool) {
  if (pool.cluster.empty() && !version_until(snapshot_, object_id_of(pool), moment_.seq)) throw not_found(pool);
  ClusterView view = cluster(cluster_of(object_id_of(pool)));
  if (view.scope.find<Pool>(pool.key()) == nullptr || view.pool_id(pool.key()) != pool) throw not_found(pool);
  return view;
}

void FleetAt::load_infrastructure(const Pool& pool) {
  const std::string object = infrastructure_key(pool);
  load_scope(snapshot_, infrastructure_scope(pool.meta.ns), moment_.seq, state_,
             [&](std::size_t /*table*/, std::string_view key) { return key == object; });
  if (cloud_provider_of(pool) == nullptr) return;
  load_scope(snapshot_, claims_scope(pool.infrastructure_name), moment_.seq, state_);
  const std::string groups = pool.infrastructure_name + '/';
  load_scope(snapshot_, std::string{cloud_scope}, moment_.seq, state_,
             [&](std::size_t /*table*/, std::string_view key) { return key.starts_with(groups); });
}

std::optional<Meta> FleetAt::find_cluster(const ClusterId& id) {
  const ClusterView view = cluster<Cluster>(id);
  if (const auto* object = view.scope.find<Cluster>(view.name.name)) return object->meta;
  if (version_until(snapshot_, object_id_of(id), moment_.seq)) return std::nullopt;
  const Scope& scope = cluster(id).scope;
  if (scope.all<Node>().empty() && scope.all<Pool>().empty()) return std::nullopt;
  return Meta{.ns = view.name.ns, .name = view.name.name};
}

ClusterId FleetAt::cluster_of(const ObjectId& id) {
  if (id.source != management_source) return ClusterId::from_text(id.source);
  const std::optional<VersionEntry> version = version_until(snapshot_, id, moment_.seq);
  if (!version) throw not_found(id);
  if (version->cluster.empty()) {
    throw NotFoundError(fmt::format("{} {}/{} is in the log, as event {}, but too malformed for the rules to read",
                                    id.kind, id.ns, id.name, version->seq.value));
  }
  return version->cluster;
}

NotFoundError FleetAt::not_found(const ObjectId& id) const {
  return NotFoundError{fmt::format("{} {}/{} did not exist at {}", id.kind, id.ns, id.name, format_time(moment_.time))};
}

NotFoundError FleetAt::not_found(const PoolId& pool) const {
  return NotFoundError{fmt::format("{} did not exist at {}", pool_in_error(pool), format_time(moment_.time))};
}

AsOf FleetAt::as_of(const ClusterId& cluster) {
  if (moment_.time > snapshot_.head().clock) return {moment_, false};
  const auto is_covered = [&](const SourceId& source) { return was_covered(snapshot_, source, moment_.time); };
  if (!is_fleet_covered_) {
    is_fleet_covered_ = is_covered(SourceId::management()) ||
                        (is_standalone(snapshot_) && std::ranges::any_of(recorded_clusters(snapshot_), is_covered));
  }
  return {moment_, *is_fleet_covered_ && (cluster.empty() || is_covered(cluster))};
}

}  // namespace poolbook
