#pragma once

// Every type of action and of finding.

#include <span>
#include <vector>

#include "projections/engine/action_rule.h"
#include "projections/engine/finding_rule.h"

namespace poolbook {

// The rules are in the order of their files' names.
[[nodiscard]] std::span<const FindingRule* const> all_finding_rules();
[[nodiscard]] bool applies_to(const FindingRule& rule, const Pool& pool);

// Queries add to what these two report.
extern const FindingRule coverage_gap;
extern const FindingRule replica_fight;

// The engine opens this one itself, for a rule that has thrown.
extern const FindingType rule_failed;

// The types are in the order of their names.
[[nodiscard]] std::vector<const FindingType*> finding_types();

[[nodiscard]] std::span<const ActionType* const> action_types();
// Returns null for a type that this release does not know.
[[nodiscard]] const ActionType* find_action_type(std::string_view name);

}  // namespace poolbook
