#include "model/topology.h"
#include <fmt/core.h>

namespace poolbook {

std::string part_key(ClusterPart::Kind kind, std::string_view name) {
  return fmt::format("{}/{}", kind == ClusterPart::Kind::replica ? "replica" : "zone", name);
}

std::string part_key(const ClusterPart& part) {
  return part_key(part.kind, part.kind == ClusterPart::Kind::replica ? part.node.name : part.zone);
}

std::string step_key(const TopologyStep& step, Sequence started_by) {
  return fmt::format("{:020}/{}/{}", started_by.value, step.added ? "added" : "removed", part_key(step.part));
}

HistoryType type_of(const TopologyStep& step) {
  using enum HistoryType;
  if (step.part.kind == ClusterPart::Kind::worker_zone) return step.added ? worker_zone_added : worker_zone_removed;
  return step.added ? control_plane_replica_added : control_plane_replica_removed;
}

}  // namespace poolbook
