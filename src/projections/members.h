#pragma once

// Questions about the members of a pool, whatever its kind.

#include <string>
#include <vector>

#include "projections/view.h"

namespace poolbook {

// This taint keeps Pods off a new Node until Cluster API has adopted the Node.
inline constexpr std::string_view startup_taint = "node.cluster.x-k8s.io/uninitialized";

// All of a pool's Nodes. It points into the view that it was made from.
struct PoolNodes {
  std::vector<const Node*> nodes;  // In the pool's own order.
  std::vector<std::string_view> missing_provider_ids;
  Count instances = 0;
  Count ready = 0;

  [[nodiscard]] Count joined() const { return std::ssize(nodes); }
  [[nodiscard]] bool no_available_nodes() const { return instances > 0 && nodes.empty(); }
};

// Takes one pass over the pool. Rules use the ClusterIndex's counts instead, unless they have to list the Nodes.
[[nodiscard]] PoolNodes resolve_nodes(const Pool& pool, const ClusterView& view);

// The key of a Member in its cluster's scope.
[[nodiscard]] std::string member_key(std::string_view pool, std::string_view provider_id);

// These return null if there is none.
[[nodiscard]] const Member* find_member(const Pool& pool, std::string_view provider_id, const Scope& cluster);
// The Member of the first pool that has this instance now, or else of the first that lately had it.
[[nodiscard]] const Member* first_holder(std::string_view provider_id, const Scope& cluster);
// The Node of this name, if it stands for one of the pool's current members.
[[nodiscard]] const Node* find_pool_node(const Pool& pool, std::string_view name, const Scope& cluster);
// For a current member without a Node: a Node of no pool that would match if case and repeated slashes did not count.
[[nodiscard]] const Node* find_near_miss(const Member& member, const Scope& cluster);

// A Node counts as missing only if it would have been seen: its member came while the Nodes were being followed.
[[nodiscard]] bool is_known_missing(const Pool& pool, std::string_view provider_id, const ClusterView& view);

// Whether the instance is a current member of any pool.
[[nodiscard]] bool is_in_a_pool(std::string_view provider_id, const Scope& cluster);

// The name of a Machine's pool. It is empty for a Machine of no pool.
[[nodiscard]] std::string pool_of(const Machine& machine, const Scope& cluster);

[[nodiscard]] bool has_taint(const Node& node, std::string_view key);
// Whether the cluster autoscaler has chosen the Node for removal.
[[nodiscard]] bool is_autoscalers_choice(const Node& node);

// Whether the pool's version and the kubelet's are both known, and differ.
[[nodiscard]] bool is_outdated(const Pool& pool, std::string_view kubelet_version);
[[nodiscard]] Count count_outdated(const Pool& pool, const CurrentMembers& counts);

}  // namespace poolbook
