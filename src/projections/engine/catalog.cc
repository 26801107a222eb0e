#include "projections/engine/catalog.h"

#include <algorithm>

#include "projections/health/machine_actions.h"
#include "projections/kinds/pool_kind.h"

namespace poolbook {

#define POOLBOOK_FINDING(name) extern const FindingRule name;
#include "finding_rules.inc"
#undef POOLBOOK_FINDING

const FindingType rule_failed{"RuleFailed", Severity::warning, "0s"};

std::span<const FindingRule* const> all_finding_rules() {
  static constexpr std::array rules{
#define POOLBOOK_FINDING(name) &(name),
#include "finding_rules.inc"
#undef POOLBOOK_FINDING
  };
  return rules;
}

bool applies_to(const FindingRule& rule, const Pool& pool) {
  return rule.only_for == nullptr || rule.only_for == &kind_of(pool);
}

std::vector<const FindingType*> finding_types() {
  std::vector<const FindingType*> types{&rule_failed};
  for (const FindingRule* rule : all_finding_rules()) types.push_back(&rule->type);
  std::ranges::sort(types, {}, &FindingType::name);
  return types;
}

std::span<const ActionType* const> action_types() {
  static const std::vector<const ActionType*> types = [] {
    std::vector<const ActionType*> all;
    for (const auto* rule : machine_pool.action_rules()) all.push_back(&rule->type);
    for (const auto& rule : check_action_rules()) all.push_back(&rule.type);
    return all;
  }();
  return types;
}

const ActionType* find_action_type(std::string_view name) {
  const auto found = std::ranges::find(action_types(), name, &ActionType::name);
  return found == action_types().end() ? nullptr : *found;
}

}  // namespace poolbook
