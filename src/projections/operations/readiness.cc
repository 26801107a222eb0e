#include "projections/operations/readiness.h"

#include <fmt/format.h>

#include "projections/operations/convergence.h"
#include "projections/topology/topology.h"
#include "projections/wording.h"

namespace poolbook {
namespace {

std::vector<std::string> missing_in_control_plane(const Expectation& expected, const ClusterView& view) {
  const Topology topology = topology_of(view);
  std::vector<std::string> not_ready;
  std::vector<std::string> other_version;
  for (const Node* replica : topology.replicas) {
    if (!replica->ready) not_ready.push_back(replica->meta.name);
    if (!expected.version.empty() && !version_matches(expected.version, replica->version))
      other_version.push_back(replica->meta.name);
  }
  std::vector<std::string> missing;
  if (const Count replicas = std::ssize(topology.replicas); expected.replicas.value_or(replicas) != replicas) {
    missing.push_back(fmt::format("it has {}, not {}", counted(replicas, "Node"), *expected.replicas));
  }
  if (!not_ready.empty()) missing.push_back("not Ready: " + a_few_of(not_ready));
  if (!other_version.empty())
    missing.push_back(fmt::format("not at {}: {}", expected.version, a_few_of(other_version)));
  return missing;
}

}  // namespace

std::vector<std::string> missing_in_pool(const Pool& pool, const Expectation& expected, const ClusterView& view) {
  if (pool.meta.deleting_since) return {"it is being deleted"};
  std::vector<std::string> missing;
  if (expected.replicas && expected.replicas != pool.replicas) {
    missing.push_back(fmt::format("its spec has replicas {}, not {}",
                                  pool.replicas ? std::to_string(*pool.replicas) : "unset", *expected.replicas));
  }
  if (!expected.version.empty() && !pool.version.empty() && !version_matches(expected.version, pool.version)) {
    missing.push_back(fmt::format("its spec has version {}, not {}", pool.version, expected.version));
  }
  const bool only_size = expected.replicas && expected.version.empty();
  const std::string& version = only_size || pool.version.empty() ? expected.version : pool.version;
  const PoolNodes nodes = resolve_nodes(pool, view);
  std::ranges::move(Convergence{view, pool, nodes, version}.missing(), std::back_inserter(missing));
  return missing;
}

std::vector<std::string> missing_in_cluster(const Expectation& expected, const ClusterView& view) {
  if (std::string gap = gap_in(view); !gap.empty()) return {std::move(gap)};
  const auto* cluster = view.scope.find<Cluster>(view.name.name);
  if (cluster != nullptr && cluster->meta.deleting_since) return {"it is being deleted"};

  std::vector<std::string> missing;
  for (const std::string& lack : missing_in_control_plane(expected, view)) missing.push_back("control plane: " + lack);
  for (const auto& [name, pool] : view.scope.all<Pool>()) {
    for (const std::string& lack : missing_in_pool(pool, {.version = expected.version}, view))
      missing.push_back(fmt::format("pool {}: {}", name, lack));
  }
  return missing;
}

}  // namespace poolbook
