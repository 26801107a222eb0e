// TaintStuck: a Node still has the taint that keeps Pods off it until Cluster API has adopted it.

#include <fmt/core.h>

#include <algorithm>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

struct Adoption {
  std::string missing_step;
  std::string pool;
};

Adoption adoption_of(const Node& node, const ClusterView& view) {
  if (node.provider_id.empty()) return {"it has no provider ID: check the cloud controller manager"};
  for (const Pool* pool : pools_listing(node.provider_id, view.scope)) {
    const bool referenced = std::ranges::count(pool->reported.node_refs, node.meta.name, &NodeRef::name) != 0;
    return {referenced ? "its pool refers to it but has not patched it: check the Cluster API controller"
                       : "its pool lists it but does not refer to it: check the Cluster API controller",
            pool->meta.name};
  }
  for (const auto& [name, pool] : view.scope.all<Pool>()) {
    const InfraPool* object = assess_infrastructure(pool, view).object;
    if (object != nullptr && std::ranges::count(object->provider_ids, node.provider_id) != 0) {
      return {"the provider lists it but the MachinePool does not: check that the infrastructure pool is ready", name};
    }
  }
  return {"no provider lists its ID: check the infrastructure provider's controller"};
}

Symptoms examine_taints(const ClusterSituation& situation, Inquiry& /*inquiry*/) {
  const ClusterView& view = situation.view;
  if (!view.covered()) return std::nullopt;
  std::vector<Symptom> symptoms;
  for (const auto& [name, node] : view.scope.all<Node>()) {
    if (std::ranges::count(node.taints, startup_taint, &Taint::key) == 0) continue;
    Adoption adoption = adoption_of(node, view);
    symptoms.push_back(
        {.subject = view.subject("Node", node.meta),
         .summary = fmt::format("Node {} still has the uninitialized taint, because {}.", name, adoption.missing_step),
         .evidence = {node.meta.changed_by},
         .since = node.meta.created_at,
         .pool = std::move(adoption.pool)});
  }
  return symptoms;
}

}  // namespace

const FindingRule<ClusterSituation> taint_stuck{{"TaintStuck", Severity::warning, "5m"}, examine_taints};

}  // namespace poolbook
