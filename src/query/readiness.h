#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "query/moment.h"

namespace poolbook {

// What a pipeline waits for.
struct ReadinessRequest {
  std::variant<PoolName, ClusterId> target;
  std::optional<Count> replicas;       // The size of the pool, or of the cluster's control plane.
  std::optional<std::string> version;  // Such as `v1.34.1` or `1.34`.
};

struct TargetReadiness {
  ClusterId cluster;
  std::vector<std::string> missing;  // What keeps the target from being ready, in words.
  bool is_covered = false;           // If it is false, `missing` says so too.
};

// Judges the target at the head of the log. Throws NotFoundError while the target does not exist.
[[nodiscard]] TargetReadiness check_readiness(const ReadSnapshot& snapshot, const ReadinessRequest& request);

// Returns whether the log holds a version of one of the cluster's objects from `source` that occurred since `since`.
[[nodiscard]] bool has_version_since(const ReadSnapshot& snapshot, const ClusterId& cluster, std::string_view source,
                                     Timestamp since);

}  // namespace poolbook
