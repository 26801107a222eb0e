#include "query/readiness.h"

#include <fmt/core.h>

#include "model/errors.h"
#include "model/gap_reasons.h"
#include "projections/operations/readiness.h"
#include "projections/versions.h"
#include "query/event_query.h"
#include "query/pool_choice.h"

namespace poolbook {
namespace {

TargetReadiness readiness_of(const ReadSnapshot& snapshot, const PoolName& name, const Expectation& expected) {
  FleetAt fleet{snapshot};
  const PoolId id = choose_pool(snapshot, name, snapshot.head().seq);
  const ClusterView view = fleet.cluster_with(id);
  // The gap alone would not hold back a pool that listed no instance when it was last readable.
  const Coverage* coverage = view.node_coverage();
  if (coverage != nullptr && coverage->reason.starts_with(unreadable_reason_prefix))
    return {view.name, {coverage->reason}};
  return {view.name, missing_in_pool(*view.scope.find<Pool>(id.key()), expected, view), view.covered()};
}

TargetReadiness readiness_of(const ReadSnapshot& snapshot, const ClusterId& id, const Expectation& expected) {
  FleetAt fleet{snapshot};
  if (!fleet.find_cluster(id)) throw fleet.not_found(object_id_of(id));
  const ClusterView view = fleet.cluster(id);
  return {id, missing_in_cluster(expected, view), view.covered()};
}

}  // namespace

TargetReadiness check_readiness(const ReadSnapshot& snapshot, const ReadinessRequest& request) {
  // An unset variable in a pipeline would otherwise pass at once.
  if (request.version && request.version->empty()) throw InputError("'version' is empty");
  if (request.version && !is_version(*request.version))
    throw InputError(fmt::format("'version' must be such as v1.34.1 or 1.34, not '{}'", *request.version));
  const Expectation expected{request.replicas, request.version.value_or("")};
  return std::visit([&](const auto& target) { return readiness_of(snapshot, target, expected); }, request.target);
}

bool has_version_since(const ReadSnapshot& snapshot, const ClusterId& cluster, std::string_view source,
                       Timestamp since) {
  const EventFilter filter{.window = snapshot.unpruned({.from = since}),
                           .types = {EventType::object_added, EventType::object_modified, EventType::object_deleted},
                           .cluster = cluster};
  bool found = false;
  for_each_event(snapshot, filter, true, [&](const Event& event) {
    found = event.envelope.source == source && event.envelope.occurred_at >= since && !event.envelope.superseded;
    return !found;
  });
  return found;
}

}  // namespace poolbook
