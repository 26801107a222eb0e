#include "projections/operations/convergence.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "projections/versions.h"
#include "projections/wording.h"

namespace poolbook {

std::string gap_in(const ClusterView& view) {
  if (!view.management_covered) return "the management cluster is not being followed";
  return view.nodes_covered ? "" : fmt::format("the Nodes of {} are not being followed", view.name.text());
}

bool Convergence::is_covered() const {
  return view_.management_covered && (view_.nodes_covered || pool_.provider_ids.empty());
}

// A pool whose spec gives no size is as large as its provider makes it.
Count Convergence::desired() const { return pool_.replicas.value_or(nodes_.instances); }

// A later patch is the cloud's own choice, unless the running upgrade asks to leave it: the spec's patch was lowered,
// or the Node was there before the spec's patch changed. A cloud changes a Node's version by replacing the Node.
bool Convergence::awaits_downgrade(const Node& node) const {
  if (!is_later_patch(node.version, version_)) return false;
  return std::ranges::any_of(entries_under(view_.scope.all<Operation>(), pool_.meta.name), [&](const auto& running) {
    const Operation& operation = running.second;
    const std::string& before = operation.old_value.text;
    if (operation.type != Operation::Type::upgrade || differ_in_minor(before, version_)) return false;
    return is_later_patch(before, version_) ||
           std::ranges::binary_search(operation.first_nodes, NodeRef{node.meta.name, node.meta.uid});
  });
}

std::optional<Straggler::Reason> Convergence::fault_of(const Node* node) const {
  if (node == nullptr) return Straggler::Reason::no_node;
  if (!version_.empty() && (!version_matches(version_, node->version) || awaits_downgrade(*node)))
    return Straggler::Reason::other_version;
  return node->ready ? std::nullopt : std::optional{Straggler::Reason::not_ready};
}

bool Convergence::is_reached() const {
  return is_covered() && nodes_.ready == desired() && nodes_.missing_provider_ids.empty() &&
         std::ranges::none_of(nodes_.nodes, [&](const Node* node) { return fault_of(node).has_value(); });
}

std::vector<Straggler> Convergence::stragglers() const {
  std::vector<Straggler> found;
  std::unordered_set<std::string_view> seen{""};
  for (const std::string& provider_id : pool_.provider_ids) {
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
  if (nodes_.ready < desired()) missing.push_back(fmt::format("{} of {} Nodes are Ready", nodes_.ready, desired()));
  if (nodes_.instances > desired()) {
    missing.push_back(fmt::format("{} listed, for {} desired", counted(nodes_.instances, "instance"), desired()));
  }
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
