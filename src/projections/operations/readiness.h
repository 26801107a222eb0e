#pragma once

// What a pipeline waits for. Each function says in words what is still missing, which is nothing once it is there.

#include <optional>
#include <string>
#include <vector>

#include "projections/view.h"

namespace poolbook {

struct Expectation {
  std::optional<Count> replicas;  // Of a pool, or of a cluster's control plane.
  std::string version;
};

// The spec has the expected values, and the Nodes are Ready with them. The size is always the spec's. So are the
// version and the template, unless only a size is expected.
[[nodiscard]] std::vector<std::string> missing_in_pool(const Pool& pool, const Expectation& expected,
                                                       const ClusterView& view);

// Every pool is as its spec says, and those being deleted are gone. There is a control plane, unless none is expected:
// each of its Machines has its Node, and every replica is Ready.
[[nodiscard]] std::vector<std::string> missing_in_cluster(const Expectation& expected, const ClusterView& view);

}  // namespace poolbook
