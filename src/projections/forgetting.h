#pragma once

// A cluster's API server goes before its Nodes are deleted, so they stay in the state, with their NodeGroups and the
// cluster's coverage. To forget the cluster is to drop all that. recorder/deleted_clusters.h decides when.

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "model/gap_reasons.h"
#include "model/state.h"

namespace poolbook {

// Returns whether the management cluster has no object for this pool, so that nothing is seen to delete it.
[[nodiscard]] inline bool outlives_its_cluster(const Pool& pool) {
  return pool.is_implied || is_workload_pool_kind(pool.kind);
}

// Returns whether a cluster's scope has no object of the management cluster, and nothing that is open or waiting.
[[nodiscard]] inline bool has_only_leftovers(const Scope& cluster) {
  const auto has_none = [&]<class... T>() { return (cluster.all<T>().empty() && ...); };
  return has_none.operator()<Cluster, HealthCheck, MachineSet, Action, Finding, Incident, Operation, Deadline>() &&
         std::ranges::all_of(std::views::values(cluster.all<Pool>()), outlives_its_cluster) &&
         std::ranges::all_of(std::views::values(cluster.all<Machine>()), &Machine::is_claim);
}

// Returns the names of the cluster's own scope, and of those that list the objects of its API server.
[[nodiscard]] inline std::vector<std::string> scopes_of(const ClusterId& cluster, const State& state) {
  std::vector<std::string> names{cluster_scope(cluster)};
  for (const auto& [name, objects] : state.scopes_starting(std::string{presence_scope_prefix} + cluster.text() + ' '))
    names.push_back(name);
  return names;
}

// Returns the cluster that this event is to forget, or else an empty one. `state` is from before the event. An export
// can bring such an event for any cluster, and for a living one, with or without Cluster API, it is only a gap.
[[nodiscard]] inline ClusterId cluster_forgotten_by(const Change& change, const State& state) {
  const auto* gap = std::get_if<Coverage>(&change);
  if (gap == nullptr || gap->covered || gap->reason != cluster_forgotten_reason) return {};
  const ClusterId cluster = gap->source.cluster();
  const Scope& scope = state.scope(cluster_scope(cluster));
  const Coverage* coverage = state.coverage(cluster.text());
  const auto* memory = scope.find<TopologyMemory>();
  const bool has_gone = scope.all<Node>().empty() || (memory != nullptr && memory->cluster_deleted) ||
                        (coverage != nullptr && coverage->reason == cluster_deleted_reason);
  return has_gone && has_only_leftovers(scope) ? cluster : ClusterId{};
}

}  // namespace poolbook
