#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "model/errors.h"

namespace poolbook::kube {

inline constexpr const char* identity_key = "kubernetes identity";  // The cursor that holds a ClusterIdentity.

// Which cluster of --kubeconfig or --in-cluster a store records, and how much of it.
struct ClusterIdentity {
  std::string uid;     // Of the namespace kube-system. Empty if that may not be read.
  std::string server;  // Its address and a digest of its certificate authority, which stand in for the uid.
  std::set<std::string> namespaces;
  std::int64_t epoch = 0;  // Goes up whenever stored positions lose their meaning.

  [[nodiscard]] static std::optional<ClusterIdentity> parse(const std::string& text);  // Nothing for empty text.
  [[nodiscard]] std::string text() const;
  bool operator==(const ClusterIdentity&) const = default;
};

struct OtherClusterError : InputError {
  using InputError::InputError;
};

// Returns what to store after reaching `found`. Throws OtherClusterError for another cluster, unless `moved`. Its words
// depend on whether the store knows a management cluster.
[[nodiscard]] ClusterIdentity recognize(const std::optional<ClusterIdentity>& known, ClusterIdentity found, bool moved,
                                        bool is_management = true);

}  // namespace poolbook::kube
