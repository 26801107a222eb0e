// StatusMisreported: a pool's status disagrees with its Nodes, or two pools claim one Node.

#include <fmt/core.h>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// The first way in which the references are wrong, or empty.
std::string fault_in_refs(const PoolSituation& situation) {
  if (situation.refs_are_plainly_right()) return "";
  std::map<std::string_view, const Node*> unreferenced;
  for (const Node* node : situation.nodes.nodes) unreferenced.emplace(node->meta.name, node);
  for (const NodeRef& ref : situation.pool.reported.node_refs) {
    const auto* node = situation.view.scope.find<Node>(ref.name);
    if (node == nullptr) return fmt::format("refers to Node {}, which is gone", ref.name);
    if (!ref.uid.empty() && ref.uid != node->meta.uid)
      return fmt::format("refers to an earlier Node named {}", ref.name);
    if (unreferenced.erase(ref.name) == 0) return fmt::format("refers to Node {}, whose ID is not listed", ref.name);
  }
  return unreferenced.empty() ? "" : fmt::format("does not refer to Node {}", unreferenced.begin()->first);
}

void add_double_claims(const PoolSituation& situation, std::vector<Symptom>& symptoms) {
  const Scope& cluster = situation.view.scope;
  const Pool& pool = situation.pool;
  if (cluster.all<Pool>().size() < 2) return;
  const auto check = [&](const Node& node) {
    for (const Member* claim : cluster.members_with(node.provider_id)) {
      if (claim->pool == pool.meta.name || claim->retired_at) continue;
      const Pool* other = cluster.find<Pool>(claim->pool);
      symptoms.push_back(
          {.subject = situation.view.subject("Node", node.meta),
           .summary = fmt::format(
               "Pools {} and {} both claim Node {}, and either may delete it. Find out which one owns its instance.",
               pool.meta.name, other->meta.name, node.meta.name),
           .evidence = {pool.meta.changed_by, other->meta.changed_by, node.meta.changed_by},
           .wait = Duration{}});
    }
  };
  for (const Node* node : situation.nodes.nodes) check(*node);
  // A reference to a Node that was never this pool's.
  for (const NodeRef* ref : situation.doubtful) {
    const auto* node = cluster.find<Node>(ref->name);
    if (node != nullptr && cluster.find<Member>(member_key(pool.meta.name, node->provider_id)) == nullptr) check(*node);
  }
}

Symptoms examine_status(const PoolSituation& situation, Inquiry& inquiry) {
  if (!situation.view.covered()) return std::nullopt;
  const Pool& pool = situation.pool;
  std::vector<Symptom> symptoms;
  add_double_claims(situation, symptoms);
  if (pool.meta.deleting_since || situation.view.is_paused(pool.meta) || pool.reported == Reported{}) return symptoms;

  const Count reported = pool.reported.ready_replicas.value_or(0);
  const Count ready = situation.nodes.ready;
  const std::string fault = reported != ready
                                ? fmt::format("gives a ready count of {}, but the Nodes give {}", reported, ready)
                                : fault_in_refs(situation);
  if (fault.empty()) return symptoms;
  std::vector<Sequence> evidence{pool.meta.changed_by};
  for (const Node* node : situation.nodes.nodes) {
    if (!node->ready) evidence.push_back(node->meta.changed_by);
  }
  symptoms.push_back(
      {.subject = inquiry.owner(),
       .summary = fmt::format("The status {}. Go by the Nodes, and check what relies on the status.", fault),
       .evidence = std::move(evidence),
       .fingerprint = fault});
  return symptoms;
}

}  // namespace

const FindingRule<PoolSituation> status_misreported{{"StatusMisreported", Severity::warning, "5m"}, examine_status};

}  // namespace poolbook
