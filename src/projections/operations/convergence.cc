#include "projections/operations/convergence.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "projections/kinds/pool_kind.h"
#include "projections/versions.h"
#include "projections/wording.h"

namespace poolbook {

std::string operation_key(const std::string& pool, Operation::Type type) {
  return fmt::format("{}/{}", pool, name_of(type));
}

std::string operation_node_key(const std::string& operation, const NodeRef& node) {
  return fmt::format("{}/{}/{}", operation, node.name, node.uid);
}

std::string gap_in(const ClusterView& view) {
  if (!view.management_covered) return "the management cluster is not being followed";
  return view.nodes_covered ? "" : fmt::format("the Nodes of {} are not being followed", view.name.text());
}

Convergence::Convergence(const ClusterView& view, const Pool& pool, std::string_view version)
    : view_(view),
      pool_(pool),
      instances_(kind_of(pool).instances(pool)),
      counts_(view.scope.index().counts_of(pool.meta.name)),
      version_(version) {}

bool Convergence::is_covered() const { return view_.management_covered && (view_.nodes_covered || instances_.empty()); }

// A pool whose spec gives no size is as large as its provider makes it.
Count Convergence::desired() const { return pool_.replicas.value_or(std::ssize(instances_)); }

// Returns the running upgrade, if it changes only the patch and this kubelet is at a later patch than it asks for.
const Operation* Convergence::upgrade_that_leaves(std::string_view kubelet_version) const {
  if (!is_later_patch(kubelet_version, version_)) return nullptr;
  const auto* upgrade = view_.scope.find<Operation>(operation_key(pool_.meta.name, Operation::Type::upgrade));
  return upgrade != nullptr && !differ_in_minor(upgrade->old_value.text, version_) ? upgrade : nullptr;
}

// A later patch is the cloud's own choice, unless the running upgrade asks to leave it: the spec's patch was lowered,
// or the Node was there before the spec's patch changed. A cloud changes a Node's version by replacing the Node.
bool Convergence::awaits_downgrade(const Node& node) const {
  const Operation* upgrade = upgrade_that_leaves(node.version);
  if (upgrade == nullptr) return false;
  const std::string key =
      operation_node_key(operation_key(pool_.meta.name, upgrade->type), {node.meta.name, node.meta.uid});
  return is_later_patch(upgrade->old_value.text, version_) || view_.scope.find<OperationNode>(key) == nullptr;
}

std::optional<Straggler::Reason> Convergence::fault_of(const Node* node) const {
  if (node == nullptr) return Straggler::Reason::no_node;
  if (!version_.empty() && (!version_matches(version_, node->version) || awaits_downgrade(*node)))
    return Straggler::Reason::other_version;
  return node->ready ? std::nullopt : std::optional{Straggler::Reason::not_ready};
}

bool Convergence::is_reached() const {
  if (!is_covered() || counts_.ready != desired() || counts_.ready != counts_.members) return false;
  if (version_.empty()) return true;
  bool may_await_downgrade = false;
  for (const auto& [kubelet_version, count] : counts_.by_version) {
    if (!version_matches(version_, kubelet_version)) return false;
    may_await_downgrade = may_await_downgrade || upgrade_that_leaves(kubelet_version) != nullptr;
  }
  // The counts cannot tell which Nodes came during the upgrade, so this rare case looks for one that did not.
  return !may_await_downgrade || std::ranges::none_of(instances_, [&](const std::string& provider_id) {
    const Node* node = view_.scope.node_with(provider_id);
    return node != nullptr && awaits_downgrade(*node);
  });
}

std::vector<Straggler> Convergence::stragglers() const {
  std::vector<Straggler> found;
  std::unordered_set<std::string_view> seen{""};
  for (const std::string& provider_id : instances_) {
    const Node* node = view_.scope.node_with(provider_id);
    const std::optional<Straggler::Reason> fault = fault_of(node);
    if (!fault || !seen.insert(provider_id).second) continue;
    found.push_back({.reason = *fault,
                     .provider_id = provider_id,
                     .node = node != nullptr ? node->meta.name : "",
                     .version = node != nullptr ? node->version : ""});
  }
  return found;
}

std::vector<std::string> Convergence::missing() const {
  if (is_reached()) return {};
  if (!is_covered()) return {gap_in(view_)};

  std::vector<std::string> missing;
  if (counts_.ready < desired()) missing.push_back(fmt::format("{} of {} Nodes are Ready", counts_.ready, desired()));
  if (std::ssize(instances_) > desired())
    missing.push_back(fmt::format("{} listed, for {} desired", counted(std::ssize(instances_), "instance"), desired()));
  std::map<Straggler::Reason, std::vector<std::string>> names;
  for (const Straggler& each : stragglers())
    names[each.reason].push_back(each.node.empty() ? each.provider_id : each.node);
  for (const auto& [reason, which] : names) {
    const std::string fault = reason == Straggler::Reason::no_node     ? "no Node"
                              : reason == Straggler::Reason::not_ready ? "not Ready"
                                                                       : fmt::format("not at {}", version_);
    missing.push_back(fmt::format("{}: {}", fault, a_few_of(which)));
  }
  return missing;
}

}  // namespace poolbook
