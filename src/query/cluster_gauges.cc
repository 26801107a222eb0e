#include "query/cluster_gauges.h"

#include <algorithm>

#include "projections/engine/catalog.h"
#include "projections/forgetting.h"
#include "query/cluster_deletion.h"

namespace poolbook {
namespace {

// A cluster that was never reached counts only once a CoverageGap finding says that it is overdue.
bool is_worth_following(const Coverage& coverage, const ClusterView& view) {
  if (coverage.covered ||
      (coverage.ever_covered && (view.cluster() != nullptr || view.is_standalone) && !view.is_being_deleted()))
    return true;
  return std::ranges::any_of(view.scope.all<Finding>(),
                             [](const auto& entry) { return entry.second.type == coverage_gap.type.name; });
}

OpenCounts count_open(const Scope& scope) {
  OpenCounts counts;
  for (const auto& [key, finding] : scope.all<Finding>())
    ++counts.findings[{finding.pool.key(), finding.type, finding.severity}];
  for (const auto& [key, action] : scope.all<Action>()) {
    OpenCounts::Actions& actions = counts.actions[{action.pool.key(), action.type}];
    ++actions.open;
    actions.overdue += action.state == Action::State::overdue ? 1 : 0;
  }
  return counts;
}

ClusterGauges gauges_of(const ReadSnapshot& snapshot, const ClusterView& view, PoolReader& pools) {
  ClusterGauges gauges{.name = view.name, .open = count_open(view.scope)};
  const auto* coverage = view.node_coverage();
  // A deleted cluster's Nodes stay as they were last seen, and would count as Ready for ever.
  const bool is_gone =
      !may_still_be_watched(coverage) && was_cluster_deleted(snapshot, view.name, view.scope, snapshot.head().seq);
  if (!is_gone && coverage != nullptr && is_worth_following(*coverage, view)) gauges.coverage = *coverage;
  for (const auto& [name, pool] : view.scope.all<Pool>()) {
    if (!is_gone || !outlives_its_cluster(pool)) gauges.pools.push_back(pools.pool(pool.id()).value());
  }
  return gauges;
}

}  // namespace

SharedGauges read_shared_gauges(const ReadSnapshot& snapshot) {
  State state;
  load_scope(snapshot, std::string{fleet_scope}, snapshot.head().seq, state);
  return {state.scope(fleet_scope).all<Coverage>(), count_open(state.scope(fleet_scope))};
}

std::vector<ClusterGauges> GaugeCache::of_clusters(const ReadSnapshot& snapshot, const Visibility& visible) {
  FleetAt fleet{snapshot};
  PoolReader pools{snapshot, snapshot.head().seq};
  std::vector<ClusterGauges> all;
  const std::scoped_lock lock{mutex_};
  // A pruning outdates every entry, and may have forgotten its cluster.
  std::erase_if(kept_, [&](const auto& each) { return each.second.changed_by < snapshot.floor().seq; });
  for (const ClusterId& cluster : recorded_clusters(snapshot, {visible})) {
    const Sequence changed_by = last_change_of_scope(snapshot, cluster_scope(cluster));
    const auto kept = kept_.find(cluster);
    if (kept == kept_.end() || kept->second.changed_by != changed_by) {
      const ClusterView view = fleet.cluster<Coverage, Cluster, TopologyMemory, Pool, Action, Finding>(cluster);
      kept_.insert_or_assign(cluster, Kept{changed_by, gauges_of(snapshot, view, pools)});
    }
    all.push_back(kept_.at(cluster).gauges);
  }
  return all;
}

}  // namespace poolbook
