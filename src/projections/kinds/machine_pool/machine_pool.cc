#include "projections/kinds/machine_pool/machine_pool.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "projections/clouds/group_actions.h"
#include "projections/kinds/member_rows.h"

namespace poolbook {
namespace {

void follow_provider_id_list(const Pool& pool, RuleContext& context) {
  boost::unordered_flat_set<std::string_view> unknown{pool.provider_ids.begin(), pool.provider_ids.end(),
                                                      pool.provider_ids.size()};
  for (const auto& [key, member] : entries_under(context.view.scope.all<Member>(), pool.meta.name)) {
    const bool is_listed = unknown.erase(member.provider_id) != 0;
    if (is_listed == member.retired_at.has_value()) set_member(pool.meta.name, member.provider_id, is_listed, context);
  }
  for (const std::string& provider_id : pool.provider_ids) {
    if (unknown.erase(provider_id) != 0 && !provider_id.empty()) set_member(pool.meta.name, provider_id, true, context);
  }
}

}  // namespace

void MachinePoolKind::follow_change(const Pool* before, const Pool* after, RuleContext& context) const {
  if (after == nullptr) return context.erase<PoolMemory>(before->meta.name);
  if (before == nullptr || before->provider_ids != after->provider_ids) follow_provider_id_list(*after, context);
  if (before != nullptr && before->reported.node_refs != after->reported.node_refs)
    context.put(after->meta.name, PoolMemory{.refs_written_by = context.cause()});
}

std::span<const ActionRule<PoolSituation>* const> MachinePoolKind::action_rules() const {
  static const auto rules = [] {
    std::vector all{&set_node_refs, &patch_node, &delete_retired_node};
    for (const auto& rule : group_action_rules()) all.push_back(&rule);
    return all;
  }();
  return rules;
}

bool attends_to_nodes(const PoolSituation& situation, RuleRun& run) {
  const Pool& pool = situation.pool;
  const bool attends =
      situation.view.covered() && !pool.meta.deleting_since && (!pool.provider_ids.empty() || pool.replicas == 0);
  run.depends_on(attends);
  return attends;
}

std::vector<NodeRefEntry> refs_of(const Pool& pool, std::string_view node, const Scope& cluster) {
  std::vector<NodeRefEntry> entries;
  for (const NodeRefEntry& entry : cluster.index().refs_to(node)) {
    if (entry.pool == &pool) entries.push_back(entry);
  }
  return entries;
}

}  // namespace poolbook
