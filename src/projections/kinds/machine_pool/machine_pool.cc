#include "projections/kinds/machine_pool/machine_pool.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "projections/clouds/group_actions.h"
#include "projections/kinds/member_rows.h"

namespace poolbook {
namespace {

Freshness freshness_of_instance(const Member& member, Freshness by_revision, const Pool& pool,
                                const Scope& /*cluster*/) {
  return member.node && is_outdated(pool, member.version) ? Freshness::outdated : by_revision;
}

std::span<const ActionRule<PoolSituation>* const> machine_pool_actions() {
  static const auto rules = [] {
    std::vector all{&set_node_refs, &patch_node, &delete_retired_node};
    for (const auto& rule : group_action_rules()) all.push_back(&rule);
    return all;
  }();
  return rules;
}

}  // namespace

const PoolKind machine_pool{
    .member_noun = "instance", .freshness_of = freshness_of_instance, .action_rules = machine_pool_actions};

void follow_provider_id_list(const Pool& pool, RuleContext& context) {
  const PoolKey key = pool.key();
  boost::unordered_flat_set<std::string_view> unknown{pool.provider_ids.begin(), pool.provider_ids.end(),
                                                      pool.provider_ids.size()};
  for (const auto& [entry, member] : entries_under(context.view.scope.all<Member>(), key)) {
    const bool is_listed = unknown.erase(member.provider_id) != 0;
    const bool was_listed = member.basis == Member::Basis::list && !member.retired_at;
    if (is_listed != was_listed) set_listed(key, member.provider_id, is_listed, context);
  }
  for (const std::string& provider_id : pool.provider_ids) {
    if (unknown.erase(provider_id) != 0 && !provider_id.empty()) set_listed(key, provider_id, true, context);
  }
}

const Node* find_listed_node(const Pool& pool, std::string_view name, const Scope& cluster) {
  const Member* member = member_on(pool.key(), name, cluster);
  return member != nullptr && member->basis == Member::Basis::list ? cluster.find<Node>(name) : nullptr;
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
