#pragma once

#include <string>

#include "projections/health/health.h"
#include "query/object_list.h"

namespace poolbook {

// The verdicts of a MachineHealthCheck at one moment.
struct HealthCheckStatus {
  struct Target {
    std::string machine;
    std::string node;  // Empty until the Machine has a Node.
    Judgement judgement;
  };

  ObjectHeader header;
  Count expected = 0;  // All targets count here, whichever page of them was asked for.
  Count healthy = 0;
  std::string limit_spec;
  Count min_unhealthy = 0;
  Count max_unhealthy = 0;
  bool remediation_allowed = false;
  decltype(Health::skipped) skipped;
  Page<Target> targets;  // In the order of the Machines' names.
  AsOf as_of;
};

[[nodiscard]] HealthCheckStatus read_health_check(const ReadSnapshot& snapshot, const QualifiedName& name,
                                                  Moment moment, const PageRequest& targets);
[[nodiscard]] StatePage<HealthCheckStatus> list_health_checks(const ReadSnapshot& snapshot, const ListRequest& request);

}  // namespace poolbook
