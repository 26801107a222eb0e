// ProviderIDMismatch: a listed ID has no Node, but would have if case and slashes did not count.

#include <fmt/core.h>

#include "projections/findings/catalog.h"
#include "projections/near_misses.h"

namespace poolbook {
namespace {

Symptoms examine_provider_ids(const PoolSituation& situation, Inquiry& inquiry) {
  if (!situation.view.covered()) return std::nullopt;
  const auto near_misses = nearly_matching_nodes(situation.nodes, situation.view.scope);
  if (near_misses.empty()) return no_symptoms;
  const auto& [listed, node] = *near_misses.begin();
  return one_symptom(
      {.subject = inquiry.owner(),
       .summary = fmt::format("The pool lists {}, and Node {} has {}. Cluster API compares them exactly, so it will "
                              "never join the pool: make the spellings agree. IDs affected: {}.",
                              listed, node->meta.name, node->provider_id, near_misses.size()),
       .evidence = {situation.pool.meta.changed_by, node->meta.changed_by}});
}

}  // namespace

const FindingRule<PoolSituation> provider_id_mismatch{{"ProviderIDMismatch", Severity::warning, "0s"},
                                                      examine_provider_ids};

}  // namespace poolbook
