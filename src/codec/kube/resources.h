#pragma once

// What the Kubernetes API calls a kind. The log holds no CRDs, so the names are derived as controller-gen derives them.

#include <string>
#include <string_view>
#include <vector>

#include "model/names.h"

namespace poolbook {

struct KubeResource {
  std::string group;  // Empty for the core group.
  std::string kind;

  [[nodiscard]] std::string singular() const;
  [[nodiscard]] std::string plural() const;
  [[nodiscard]] std::vector<std::string_view> short_names() const;
  [[nodiscard]] bool is_namespaced() const { return !is_cluster_scoped(group, kind) && !is_core("Namespace"); }
  [[nodiscard]] bool is_core(std::string_view name) const { return group.empty() && kind == name; }
  [[nodiscard]] bool is_of_cluster_api() const { return group.ends_with("cluster.x-k8s.io"); }
  // Returns the versions that a CRD of this group is always offered in. A built-in kind has none: it is only in `v1`.
  [[nodiscard]] std::vector<std::string_view> crd_versions() const;
  // Returns the `apiVersion` of an object of this resource.
  [[nodiscard]] std::string api_version(std::string_view version) const;
  friend auto operator<=>(const KubeResource&, const KubeResource&) = default;
};

// Returns the resources that a cluster has even if the log holds no such object.
[[nodiscard]] std::vector<KubeResource> standing_resources(std::string_view source);

}  // namespace poolbook
