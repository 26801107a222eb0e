#include "model/topology.h"

namespace poolbook {

std::string type_of(const TopologyStep& step) {
  const std::string part = step.part.kind == ClusterPart::Kind::replica ? "ControlPlaneReplica" : "WorkerZone";
  return part + (step.added ? "Added" : "Removed");
}

}  // namespace poolbook
