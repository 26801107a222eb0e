#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "projections/view.h"

namespace poolbook {

struct NodeTally {
  Count replicas = 0;
  Count ready = 0;
  Count in_service = 0;  // Ready and not cordoned.

  void add(const Node& node);
};

// Nodes by where they run. Those that do not say are under the empty name.
struct Spread {
  NodeTally total;
  std::map<std::string_view, NodeTally> zones;
  std::map<std::string_view, NodeTally> regions;
};

// A cluster's shape, worked out from its Nodes. Points into the view that it was made from.
struct Topology {
  std::vector<const Node*> replicas;  // The members of the control plane, by name.
  Spread control_plane;
  Spread workers;

  // Both are unset with no member, as on a managed control plane.
  // Whether more than half of the members are Ready.
  [[nodiscard]] std::optional<bool> quorum() const;
  // Whether that would still be so without the members of any one zone.
  [[nodiscard]] std::optional<bool> survives_zone_loss() const;

  [[nodiscard]] bool all_ready() const;
};

// Whether it has the control-plane or master role, or a name that fits the setting `controlPlane.nodeNames`.
[[nodiscard]] bool is_replica(const Node& node, const ClusterView& view);
[[nodiscard]] bool is_control_plane_machine(const Machine& machine);

[[nodiscard]] Topology topology_of(const ClusterView& view);

[[nodiscard]] constexpr std::string_view place_name(std::string_view label) {
  return label.empty() ? "unknown" : label;
}

// Such as `2 in a, 1 in b`.
[[nodiscard]] std::string by_zone(const Spread& spread);

}  // namespace poolbook
