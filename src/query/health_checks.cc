#include "query/health_checks.h"

namespace poolbook {
namespace {

HealthCheckStatus status_of_check(FleetAt& fleet, const ClusterId& cluster, const std::string& name,
                                  const PageRequest& targets) {
  const ObjectId id = cluster_api_id("MachineHealthCheck", {cluster.ns, name});
  const ClusterView view = fleet.cluster<Cluster, Coverage, HealthCheck, Machine, Node>(cluster);
  const auto* check = view.scope.find<HealthCheck>(name);
  if (check == nullptr) throw fleet.not_found(id);
  const Health health = judge_health(*check, view);
  HealthCheckStatus status{.header = header_of(id.kind, check->meta, view),
                           .expected = std::ssize(health.targets),
                           .healthy = health.healthy,
                           .limit_spec = health.limit_spec,
                           .min_unhealthy = health.min_unhealthy,
                           .max_unhealthy = health.max_unhealthy,
                           .remediation_allowed = health.remediation_allowed(),
                           .skipped = health.skipped,
                           .as_of = fleet.as_of(cluster)};
  const std::string moment = state_cursor(fleet.moment()).string();
  const auto first = health.targets.lower_bound(targets.start.value_or(moment).substr(moment.size()));
  for (const auto& [machine, target] : std::ranges::subrange(first, health.targets.end())) {
    if (!status.targets.add(targets, moment + machine, {machine, target.machine->node, target.judgement})) break;
  }
  return status;
}

}  // namespace

HealthCheckStatus read_health_check(const ReadSnapshot& snapshot, const QualifiedName& name, Moment moment,
                                    const PageRequest& targets) {
  FleetAt fleet{snapshot, moment_of_page(snapshot, moment, targets)};
  return status_of_check(fleet, fleet.cluster_of(cluster_api_id("MachineHealthCheck", name)), name.name, targets);
}

StatePage<HealthCheckStatus> list_health_checks(const ReadSnapshot& snapshot, const ListRequest& request) {
  ObjectList list{snapshot, request};
  for (const ClusterId& cluster : recorded_clusters(snapshot, request.filter)) {
    const ClusterView view = list.fleet().cluster<HealthCheck>(cluster);
    for (const auto& [name, check] : view.scope.all<HealthCheck>()) list.add(cluster, check.meta);
  }
  return std::move(list).read<HealthCheckStatus>([](FleetAt& fleet, const ListedObject& listed) {
    return status_of_check(fleet, listed.cluster, listed.name, {.limit = SIZE_MAX});
  });
}

}  // namespace poolbook
