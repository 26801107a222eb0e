// CoverageGap: a source is not being followed.

#include <fmt/core.h>

#include "projections/findings/catalog.h"

namespace poolbook {
namespace {

// A cluster that is being made or removed has no API server to follow.
bool should_be_covered(const SourceSituation& situation) {
  if (coverage_scope(situation.coverage.source.text()) == fleet_scope) return true;
  const auto* cluster = situation.view.scope.find<Cluster>(situation.view.name.name);
  if (cluster == nullptr || cluster->meta.deleting_since) return false;
  const Condition* initialized = find_condition(cluster->conditions, "ControlPlaneInitialized");
  return situation.coverage.ever_covered || (initialized != nullptr && initialized->status == "True");
}

Symptoms examine_coverage(const SourceSituation& situation, Inquiry& inquiry) {
  const Coverage& coverage = situation.coverage;
  if (coverage.covered || !should_be_covered(situation)) return no_symptoms;
  return one_symptom(
      {.subject = inquiry.owner(),
       .summary =
           fmt::format("{} has not been followed since {}: {}. Answers about it are the last known state until it is.",
                       coverage.source.text(), format_time(coverage.since), coverage.reason),
       .evidence = {coverage.changed_by},
       .since = coverage.ever_covered ? std::optional{coverage.since} : std::nullopt});
}

}  // namespace

const FindingRule<SourceSituation> coverage_gap{{"CoverageGap", Severity::warning, "1m"}, examine_coverage};

}  // namespace poolbook
