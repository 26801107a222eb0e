// AddFinalizer: nothing yet keeps an infrastructure pool from being deleted before its cloud resources are.

#include "projections/clouds/actions/group_actions.h"

namespace poolbook {
namespace {

std::vector<Need> missing_finalizer(const PoolSituation& situation, RuleRun& /*run*/) {
  const std::string_view closed = situation.infrastructure.gate;
  const bool gets_that_far = closed.empty() || closed == gate::cluster_infrastructure || closed == gate::bootstrap_data;
  if (!has_provider_work(situation) || !gets_that_far || has_provider_finalizer(situation)) return {};
  return {infrastructure_need(situation, "FinalizerMissing", "the provider's finalizer is not set",
                              {.finalizer = std::string{cloud_provider_of(situation.pool)->finalizer}})};
}

Fate fate_of_added_finalizer(const Action& /*action*/, const PoolSituation& situation, RuleRun& /*run*/) {
  if (has_provider_finalizer(situation)) return Fate::done;
  return situation.view.management_covered ? Fate::lapsed : Fate::unknown;
}

}  // namespace

const ActionRule<PoolSituation> add_finalizer{provider_action("AddFinalizer", default_grace), group_inputs,
                                              missing_finalizer, fate_of_added_finalizer};

}  // namespace poolbook
