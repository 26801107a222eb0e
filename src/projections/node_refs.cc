#include "projections/node_refs.h"

#include <unordered_set>

namespace poolbook {
namespace {

// An ID is missing only if its Node would have been seen: it was listed while the Nodes were being followed.
bool is_known_missing(const Pool& pool, const std::string& provider_id, const ClusterView& view) {
  if (view.nodes_covered) return true;
  const Coverage* gap = view.state.coverage(view.name.text());
  const auto* member = view.scope.find<Member>(member_key(pool.meta.name, provider_id));
  return gap != nullptr && gap->ever_covered && member != nullptr && member->listed_at < gap->since;
}

}  // namespace

std::map<std::string, Count> PoolNodes::count_by_version() const {
  std::map<std::string, Count> counts;
  for (const Node* node : nodes) ++counts[node->version.empty() ? "unknown" : node->version];
  return counts;
}

PoolNodes resolve_nodes(const Pool& pool, const ClusterView& view) {
  PoolNodes resolved{.instances = std::ssize(pool.provider_ids)};
  std::unordered_set<std::string_view> seen;
  for (const std::string& provider_id : pool.provider_ids) {
    if (provider_id.empty() || !seen.insert(provider_id).second) continue;
    if (const Node* node = view.scope.node_with(provider_id)) {
      resolved.nodes.push_back(node);
      resolved.ready += node->ready ? 1 : 0;
    } else if (is_known_missing(pool, provider_id, view)) {
      resolved.missing_provider_ids.emplace_back(provider_id);
    }
  }
  return resolved;
}

std::string member_key(const std::string& pool, std::string_view provider_id) {
  std::string key = pool + '/';
  return key += provider_id;
}

std::vector<const Pool*> pools_holding(const std::string& provider_id, const Scope& cluster) {
  std::vector<const Pool*> pools;
  for (const std::string& name : cluster.pools_with_member(provider_id)) pools.push_back(cluster.find<Pool>(name));
  return pools;
}

std::string pool_of(const Machine& machine, const Scope& cluster) {
  if (!machine.pool.empty()) return machine.pool;
  const std::vector<const Pool*> pools = pools_holding(machine.provider_id, cluster);
  return pools.empty() ? "" : pools.front()->meta.name;
}

}  // namespace poolbook
