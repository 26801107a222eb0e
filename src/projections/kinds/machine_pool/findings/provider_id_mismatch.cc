// ProviderIDMismatch: a listed ID has no Node, but would have if case and slashes did not count.

#include <fmt/core.h>

#include "projections/engine/finding_rule.h"
#include "projections/engine/groups.h"
#include "projections/kinds/machine_pool/machine_pool.h"

namespace poolbook {
namespace {

Symptoms examine_provider_ids(const PoolSituation& situation, FindingContext& finding) {
  if (!situation.view.covered()) return std::nullopt;
  const Scope& cluster = situation.view.scope;
  const auto near_miss_of = [&](std::string_view provider_id) {
    const Member* member = find_member(situation.key, provider_id, cluster);
    return member != nullptr ? find_near_miss(*member, cluster) : nullptr;
  };
  auto& misspelled = finding.working_set<NameSet>();
  for (const std::string_view id : finding.subjects([&] { return member_ids_of(situation.key, cluster); }))
    set_membership(misspelled, id, near_miss_of(id) != nullptr);
  if (misspelled.empty()) return no_symptoms;

  const std::string& listed = *misspelled.begin();
  const Node* node = near_miss_of(listed);
  check_invariant(node != nullptr, "a Node has changed unnoticed");
  return one_symptom(
      {.subject = finding.owner,
       .summary = fmt::format("The pool lists {}, and Node {} has {}. Cluster API compares them exactly, so it will "
                              "never join the pool: make the spellings agree. IDs affected: {}.",
                              listed, node->meta.name, node->provider_id, misspelled.size()),
       .evidence = {situation.pool.meta.changed_by, node->meta.changed_by}});
}

}  // namespace

extern const FindingRule provider_id_mismatch{.type = {"ProviderIDMismatch", Severity::warning, "0s"},
                                              .inputs = {RuleInput::members},
                                              .only_for = &machine_pool,
                                              .examine_pool = examine_provider_ids};

}  // namespace poolbook
