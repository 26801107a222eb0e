#include "model/topology.h"

namespace poolbook {

HistoryType type_of(const TopologyStep& step) {
  using enum HistoryType;
  if (step.part.kind == ClusterPart::Kind::worker_zone) return step.added ? worker_zone_added : worker_zone_removed;
  return step.added ? control_plane_replica_added : control_plane_replica_removed;
}

}  // namespace poolbook
