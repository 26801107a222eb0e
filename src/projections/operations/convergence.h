#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/operation.h"
#include "projections/members.h"

namespace poolbook {

// The keys of a running Operation, and of its OperationNodes, in the cluster's scope.
[[nodiscard]] std::string operation_key(const std::string& pool, Operation::Type type);
[[nodiscard]] std::string operation_node_key(const std::string& operation, const NodeRef& node);

// Says in words which source is not being followed. The result is empty if both are.
[[nodiscard]] std::string gap_in(const ClusterView& view);

// Tells whether a pool's Nodes are what its spec asks for. It keeps references to what it is given.
class Convergence {
 public:
  // With an empty `version`, a kubelet of any version will do.
  Convergence(const ClusterView& view, const Pool& pool, std::string_view version);

  [[nodiscard]] Count ready() const { return counts_.ready; }
  // Whether all that the answer rests on is being followed. A pool without instances needs no sight of Nodes.
  [[nodiscard]] bool is_covered() const;
  // Whether there are as many Ready Nodes as desired, all at the version, and no other instance. In a gap, it is not.
  [[nodiscard]] bool is_reached() const;

  // These two take a pass over the pool.
  [[nodiscard]] std::vector<Straggler> stragglers() const;
  // Says in words what is missing. The result is empty exactly if the goal is reached.
  [[nodiscard]] std::vector<std::string> missing() const;

 private:
  [[nodiscard]] Count desired() const;
  [[nodiscard]] const Operation* upgrade_that_leaves(std::string_view kubelet_version) const;
  [[nodiscard]] bool awaits_downgrade(const Node& node) const;
  [[nodiscard]] std::optional<Straggler::Reason> fault_of(const Node* node) const;

  const ClusterView& view_;
  const Pool& pool_;
  std::span<const std::string> instances_;
  const CurrentMembers& counts_;
  std::string_view version_;
};

}  // namespace poolbook
