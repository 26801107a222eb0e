// SetNodeRefs: the node references in a pool's status are not those of its Nodes.

#include <fmt/core.h>

#include "projections/engine/groups.h"
#include "projections/kinds/machine_pool/machine_pool.h"

namespace poolbook {
namespace {

// The working set holds the pool's Nodes that the status does not refer to.
void follow_unreferenced_nodes(const PoolSituation& situation, RuleRun& run) {
  const Scope& cluster = situation.view.scope;
  auto& unreferenced = run.working_set<NameSet>();
  for (const std::string_view name : run.subjects([&] { return situation.node_names(); })) {
    const Node* node = find_listed_node(situation.pool, name, cluster);
    const std::vector<NodeRefEntry> refs = refs_of(situation.pool, name, cluster);
    set_membership(unreferenced, name, node != nullptr && (refs.empty() || !refers_to(refs.front().ref(), *node)));
  }
}

// The order of the references does not matter.
bool status_is_right(const PoolSituation& situation, RuleRun& run) {
  return std::ssize(situation.pool.reported.node_refs) == listed_joined(situation.counts) &&
         run.working_set<NameSet>().empty();
}

std::vector<Need> stale_node_refs(const PoolSituation& situation, RuleRun& run) {
  const Pool& pool = situation.pool;
  const bool attends = attends_to_nodes(situation, run);
  follow_unreferenced_nodes(situation, run);
  const bool has_no_available_nodes = !pool.provider_ids.empty() && listed_joined(situation.counts) == 0;
  if (!attends || has_no_available_nodes || status_is_right(situation, run)) return {};
  return {{.target = run.owner,
           .pool = situation.key,
           .reason = "NodeRefsOutOfDate",
           .message = fmt::format("the references in the status ({}) are not the pool's Nodes ({})",
                                  pool.reported.node_refs.size(), listed_joined(situation.counts)),
           .cause = pool.meta.changed_by}};
}

Fate fate_of_node_refs(const Action& action, const PoolSituation& situation, RuleRun& run) {
  if (!situation.view.covered()) return Fate::unknown;
  const auto* memory = situation.view.scope.find<PoolMemory>(situation.key);
  const bool written_since = memory != nullptr && memory->refs_written_by > action.cause;
  return written_since && status_is_right(situation, run) ? Fate::done : Fate::lapsed;
}

void add_node_refs(Action& action, const ClusterView& view) {
  std::vector<NodeRef>& refs = action.remedy.node_refs.emplace();
  const auto* pool = view.find<Pool>(action.target);
  if (pool == nullptr) return;
  for (const Node* node : resolve_listed_nodes(*pool, view).nodes) refs.push_back({node->meta.name, node->meta.uid});
}

}  // namespace

// A running controller leaves stale references too, and StatusMisreported tells of those.
const ActionRule<PoolSituation> set_node_refs{
    {.name = "SetNodeRefs", .complete = add_node_refs},
    {RuleInput::nodes, RuleInput::pool, RuleInput::counts, RuleInput::node_refs},
    stale_node_refs,
    fate_of_node_refs};

}  // namespace poolbook
