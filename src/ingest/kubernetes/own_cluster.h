#pragma once

// The name under which the Nodes of the cluster of --kubeconfig or --in-cluster are recorded.

#include <functional>
#include <string>
#include <string_view>

#include "model/names.h"

namespace poolbook::kube {

// The cursor that holds the name under which a store last set out to record those Nodes.
inline constexpr const char* own_cluster_key = "kubernetes own cluster";

// Returns `default/<context>`, with the context made into a name that Kubernetes would accept. A pod has no context.
[[nodiscard]] QualifiedName default_cluster_name(std::string_view context);

// Returns whether a store, whose cursors `cursor` reads, holds those Nodes under this name.
[[nodiscard]] bool has_recorded_own_nodes(const QualifiedName& name,
                                          const std::function<std::string(const std::string&)>& cursor);

}  // namespace poolbook::kube
