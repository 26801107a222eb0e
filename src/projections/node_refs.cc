#include "projections/node_refs.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "projections/versions.h"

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

PoolNodes resolve_nodes(const Pool& pool, const ClusterView& view) {
  PoolNodes resolved{.instances = std::ssize(pool.provider_ids)};
  boost::unordered_flat_set<std::string_view> seen{pool.provider_ids.size()};
  resolved.nodes.reserve(pool.provider_ids.size());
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

std::vector<const NodeRef*> doubtful_refs(const Pool& pool, const PoolNodes& nodes) {
  constexpr std::ptrdiff_t farthest_ahead = 8;
  std::vector<const NodeRef*> doubtful;
  for (auto next = nodes.nodes.begin(); const NodeRef& ref : pool.reported.node_refs) {
    const auto end = next + std::min(farthest_ahead, nodes.nodes.end() - next);
    const auto found = std::find_if(
        next, end, [&](const Node* node) { return node->meta.uid == ref.uid && node->meta.name == ref.name; });
    if (found == end) doubtful.push_back(&ref);
    if (found != end) next = found + 1;
  }
  return doubtful;
}

std::string member_key(const std::string& pool, std::string_view provider_id) {
  std::string key = pool + '/';
  return key += provider_id;
}

std::vector<const Pool*> pools_listing(const std::string& provider_id, const Scope& cluster) {
  std::vector<const Pool*> pools;
  for (const Member* member : cluster.members_with(provider_id)) {
    if (!member->retired_at) pools.push_back(cluster.find<Pool>(member->pool));
  }
  return pools;
}

std::vector<const Pool*> pools_holding(const std::string& provider_id, const Scope& cluster) {
  std::vector<const Pool*> pools = pools_listing(provider_id, cluster);
  for (const Member* member : cluster.members_with(provider_id)) {
    if (member->retired_at) pools.push_back(cluster.find<Pool>(member->pool));
  }
  return pools;
}

const Member* first_holder(const std::string& provider_id, const Scope& cluster) {
  const auto members = cluster.members_with(provider_id);
  const auto listed = std::ranges::find_if(members, [](const Member* member) { return !member->retired_at; });
  return listed != members.end() ? *listed : members.empty() ? nullptr : members.front();
}

bool has_claim_on(const Pool& pool, const std::string& provider_id, const Scope& cluster) {
  if (cluster.find<Member>(member_key(pool.meta.name, provider_id)) != nullptr) return true;
  const Node* node = cluster.node_with(provider_id);
  return node != nullptr && std::ranges::count(pool.reported.node_refs, node->meta.name, &NodeRef::name) != 0;
}

bool is_autoscalers_choice(const Node& node) {
  return std::ranges::count(node.taints, "ToBeDeletedByClusterAutoscaler", &Taint::key) != 0;
}

bool is_outdated(const Pool& pool, const Node& node) {
  return !pool.version.empty() && !node.version.empty() && !version_matches(version_asked_of(pool), node.version);
}

std::vector<const Node*> outdated_nodes(const Pool& pool, const PoolNodes& nodes) {
  std::vector<const Node*> outdated = nodes.nodes;
  std::erase_if(outdated, [&](const Node* node) { return !is_outdated(pool, *node); });
  return outdated;
}

std::string pool_of(const Machine& machine, const Scope& cluster) {
  if (!machine.pool.empty()) return machine.pool;
  const Member* holder = first_holder(machine.provider_id, cluster);
  return holder != nullptr ? holder->pool : "";
}

}  // namespace poolbook
