#include "projections/findings/catalog.h"

#include <map>

namespace poolbook {

std::vector<const FindingType*> finding_types() {
  std::map<std::string_view, const FindingType*> by_name;
  const auto add = [&](const auto& rules) {
    for (const auto* rule : rules) by_name.emplace(rule->type.name, &rule->type);
  };
  add(check_finding_rules);
  add(pool_finding_rules);
  add(cluster_finding_rules);
  add(source_finding_rules);
  const auto types = std::views::values(by_name);
  return {types.begin(), types.end()};
}

}  // namespace poolbook
