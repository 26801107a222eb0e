#pragma once

#include "doctor/cluster_visit.h"
#include "model/names.h"

namespace poolbook {

// Tries the verbs that the writer's Lease takes, and leaves it as it is. A Lease never decides who writes, so what is
// missing is only a warning.
void examine_lease(const QualifiedName& lease, ClusterVisit& management);

}  // namespace poolbook
