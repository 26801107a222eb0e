#include "projections/kinds/group_labels.h"

#include <array>

namespace poolbook {
namespace {

constexpr auto managed_group_labels = std::to_array<std::string_view>(
    {"eks.amazonaws.com/nodegroup", "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool", "agentpool"});
constexpr auto installers_group_labels = std::to_array<std::string_view>(
    {"alpha.eksctl.io/nodegroup-name", "kops.k8s.io/instancegroup", "hypershift.openshift.io/nodePool",
     "machine.openshift.io/cluster-api-machineset"});

// Returns the value of the first of these labels that the Node has.
std::string first_label(const Node& node, const auto& keys) {
  for (const std::string_view key : keys) {
    const auto found = node.labels.find(key);
    if (found != node.labels.end() && is_label_value(found->second)) return found->second;
  }
  return "";
}

}  // namespace

std::string managed_group_of(const Node& node) { return first_label(node, managed_group_labels); }

PoolKey pool_by_labels(const Node& node, const Settings& settings) {
  if (const std::string name = first_label(node, std::array{"karpenter.sh/nodepool"}); !name.empty())
    return {node_pool_kind, name};
  std::string group = first_label(node, settings.items(node_group_labels));
  if (group.empty()) group = managed_group_of(node);
  if (group.empty()) group = first_label(node, installers_group_labels);
  if (group.empty())
    group =
        node.control_plane_role || settings.lists(control_plane_names, node.meta.name) ? "control-plane" : "ungrouped";
  return {node_group_kind, group};
}

}  // namespace poolbook
