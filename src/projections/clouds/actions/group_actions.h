#pragma once

// What the actions of an infrastructure provider's controller have in common.

#include <algorithm>

#include "projections/engine/action_rule.h"

namespace poolbook {

// Each of these is defined in the file of its name.
extern const ActionRule<PoolSituation> add_finalizer, remove_finalizer, create_launch_template, create_group,
    update_group, delete_group, sync_replicas_from_group;

inline constexpr Inputs group_inputs{RuleInput::pool, RuleInput::infrastructure};

// The grace is long by default, since the provider looks at a group only every ten minutes, unless its pool changes.
[[nodiscard]] constexpr ActionType provider_action(std::string_view name, Duration grace = std::chrono::minutes{15}) {
  return {.name = name, .grace = grace, .controller = "the AWS provider"};
}

// Whether the pool has an infrastructure object whose controller's rules poolbook knows.
[[nodiscard]] inline bool has_provider_work(const PoolSituation& situation) {
  return situation.view.management_covered && situation.infrastructure.object != nullptr &&
         cloud_provider_of(situation.pool) != nullptr;
}

// Whether every gate is open and the cloud is known.
[[nodiscard]] inline bool attends_to_group(const PoolSituation& situation) {
  return has_provider_work(situation) && situation.infrastructure.gate.empty() && situation.infrastructure.is_known();
}

[[nodiscard]] inline bool has_provider_finalizer(const PoolSituation& situation) {
  const CloudProvider* provider = cloud_provider_of(situation.pool);
  const InfraPool* object = situation.infrastructure.object;
  return provider != nullptr && object != nullptr &&
         std::ranges::count(object->meta.finalizers, provider->finalizer) != 0;
}

[[nodiscard]] inline Need infrastructure_need(const PoolSituation& situation, std::string reason, std::string message,
                                              Remedy remedy = {}) {
  const InfraPool& object = *situation.infrastructure.object;
  return {.target = situation.view.subject(object.kind, object.meta),
          .pool = situation.pool.meta.name,
          .reason = std::move(reason),
          .message = std::move(message),
          .remedy = std::move(remedy),
          .cause = object.meta.changed_by};
}

// Done if `done`, else lapsed; but unknown while the cloud cannot tell.
[[nodiscard]] inline Fate fate_in_cloud(const PoolSituation& situation, bool done) {
  if (done) return Fate::done;
  const bool blind =
      !situation.view.management_covered || situation.infrastructure.cloud == Infrastructure::Cloud::in_gap;
  return blind ? Fate::unknown : Fate::lapsed;
}

}  // namespace poolbook
