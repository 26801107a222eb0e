#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/operation.h"
#include "projections/node_refs.h"

namespace poolbook {

// Which source is not being followed, in words. Empty if both are.
[[nodiscard]] std::string gap_in(const ClusterView& view);

// Whether a pool's Nodes are what its spec asks for. Keeps references to what it is given.
class Convergence {
 public:
  // With an empty `version`, a kubelet of any version will do.
  Convergence(const ClusterView& view, const Pool& pool, const PoolNodes& nodes, std::string_view version)
      : view_(view), pool_(pool), nodes_(nodes), version_(version) {}

  // Whether all that the answer rests on is being followed. A pool that lists no instance needs no sight of Nodes.
  [[nodiscard]] bool is_covered() const;
  // As many Ready Nodes as desired, all at the version, and no other instance listed. Never in a gap.
  [[nodiscard]] bool is_reached() const;

  [[nodiscard]] std::vector<Straggler> stragglers() const;
  // In words. Empty just if it is reached.
  [[nodiscard]] std::vector<std::string> missing() const;

 private:
  [[nodiscard]] Count desired() const;
  [[nodiscard]] bool awaits_downgrade(const Node& node) const;
  [[nodiscard]] std::optional<Straggler::Reason> fault_of(const Node* node) const;

  const ClusterView& view_;
  const Pool& pool_;
  const PoolNodes& nodes_;
  std::string_view version_;
};

}  // namespace poolbook
