#include "projections/actions/catalog.h"

namespace poolbook {

std::vector<ActionType> action_types() {
  std::vector<ActionType> types;
  types.reserve(pool_action_rules.size() + check_action_rules.size());
  for (const auto* rule : pool_action_rules) types.push_back({rule->type, rule->grace});
  for (const auto* rule : check_action_rules) types.push_back({rule->type, rule->grace});
  return types;
}

Duration default_grace(std::string_view type) {
  for (const ActionType& known : action_types()) {
    if (known.name == type) return known.grace;
  }
  return usual_grace;
}

}  // namespace poolbook
