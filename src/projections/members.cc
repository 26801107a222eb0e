#include "projections/members.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "projections/kinds/pool_kind.h"
#include "projections/versions.h"

namespace poolbook {

bool is_known_missing(const Pool& pool, std::string_view provider_id, const ClusterView& view) {
  if (view.nodes_covered) return true;
  const Coverage* gap = view.node_coverage();
  const Member* member = find_member(pool, provider_id, view.scope);
  return gap != nullptr && gap->ever_covered && member != nullptr && member->listed_at < gap->since;
}

PoolNodes resolve_nodes(const Pool& pool, const ClusterView& view) {
  const std::span<const std::string> provider_ids = kind_of(pool).instances(pool);
  PoolNodes resolved{.instances = std::ssize(provider_ids)};
  boost::unordered_flat_set<std::string_view> seen{provider_ids.size()};
  for (const std::string& provider_id : provider_ids) {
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

std::string member_key(std::string_view pool, std::string_view provider_id) {
  return std::string{pool}.append("/").append(provider_id);
}

const Member* find_member(const Pool& pool, std::string_view provider_id, const Scope& cluster) {
  const auto members = cluster.index().members_with(provider_id);
  const auto found = std::ranges::find(members, pool.meta.name, &Member::pool);
  return found == members.end() ? nullptr : *found;
}

const Member* first_holder(std::string_view provider_id, const Scope& cluster) {
  const auto members = cluster.index().members_with(provider_id);
  if (members.empty()) return nullptr;
  const auto current = std::ranges::find_if(members, [](const Member* member) { return !member->retired_at; });
  return current != members.end() ? *current : members.front();
}

const Node* find_pool_node(const Pool& pool, std::string_view name, const Scope& cluster) {
  for (const Member* member : cluster.index().members_on(name)) {
    if (member->pool == pool.meta.name && member->node && !member->retired_at) return cluster.find<Node>(name);
  }
  return nullptr;
}

const Node* find_near_miss(const Member& member, const Scope& cluster) {
  if (member.node || member.retired_at) return nullptr;
  for (const Node* node : cluster.index().nodes_resembling(member.provider_id)) {
    if (!is_in_a_pool(node->provider_id, cluster)) return node;
  }
  return nullptr;
}

bool is_in_a_pool(std::string_view provider_id, const Scope& cluster) {
  const Member* holder = first_holder(provider_id, cluster);
  return holder != nullptr && !holder->retired_at;
}

std::string pool_of(const Machine& machine, const Scope& cluster) {
  if (!machine.pool.empty()) return machine.pool;
  const Member* holder = first_holder(machine.provider_id, cluster);
  return holder != nullptr ? holder->pool : "";
}

bool has_taint(const Node& node, std::string_view key) {
  return std::ranges::count(node.taints, key, &Taint::key) != 0;
}

bool is_autoscalers_choice(const Node& node) { return has_taint(node, "ToBeDeletedByClusterAutoscaler"); }

bool is_outdated(const Pool& pool, std::string_view kubelet_version) {
  return !pool.version.empty() && !kubelet_version.empty() && !version_matches(version_asked_of(pool), kubelet_version);
}

Count count_outdated(const Pool& pool, const CurrentMembers& counts) {
  Count outdated = 0;
  for (const auto& [version, count] : counts.by_version) outdated += is_outdated(pool, version) ? count : 0;
  return outdated;
}

}  // namespace poolbook
