#pragma once

#include <map>
#include <string>
#include <vector>

#include "projections/view.h"

namespace poolbook {

// Keeps Pods off a new Node until its pool's controller has patched it.
inline constexpr std::string_view startup_taint = "node.cluster.x-k8s.io/uninitialized";

// A pool's Nodes, worked out from its spec and the Nodes themselves. Points into the view that it was made from.
struct PoolNodes {
  std::vector<const Node*> nodes;  // In the order of the provider IDs.
  std::vector<std::string_view> missing_provider_ids;
  Count instances = 0;
  Count ready = 0;

  bool operator==(const PoolNodes&) const = default;
  [[nodiscard]] Count joined() const { return std::ssize(nodes); }
  [[nodiscard]] bool no_available_nodes() const { return instances > 0 && nodes.empty(); }
};

// Matches each provider ID as a whole string: IDs of different groups can share their last segment.
[[nodiscard]] PoolNodes resolve_nodes(const Pool& pool, const ClusterView& view);

// The references in a pool's status, less most of those that are exactly to one of its Nodes: controllers keep the
// order of the list, so those are found without a look-up.
[[nodiscard]] std::vector<const NodeRef*> doubtful_refs(const Pool& pool, const PoolNodes& nodes);

// The key of a pool's Member.
[[nodiscard]] std::string member_key(const std::string& pool, std::string_view provider_id);

// The pools that list this provider ID, and after them those that lately did.
[[nodiscard]] std::vector<const Pool*> pools_holding(const std::string& provider_id, const Scope& cluster);
[[nodiscard]] std::vector<const Pool*> pools_listing(const std::string& provider_id, const Scope& cluster);
// The Member of the first of pools_holding, or null.
[[nodiscard]] const Member* first_holder(const std::string& provider_id, const Scope& cluster);
// Whether the pool holds this ID, or its status refers to the ID's Node.
[[nodiscard]] bool has_claim_on(const Pool& pool, const std::string& provider_id, const Scope& cluster);

// Whether the cluster autoscaler has chosen the Node for removal.
[[nodiscard]] bool is_autoscalers_choice(const Node& node);

// Whether both versions are known, and differ.
[[nodiscard]] bool is_outdated(const Pool& pool, const Node& node);
[[nodiscard]] std::vector<const Node*> outdated_nodes(const Pool& pool, const PoolNodes& nodes);

// The name of a Machine's pool, or empty.
[[nodiscard]] std::string pool_of(const Machine& machine, const Scope& cluster);

}  // namespace poolbook
