#pragma once

// A pool's infrastructure pool, and the cloud group behind that. Every provider's pools have gates. Those of a provider
// that has a CloudProvider are also compared with their groups.

#include <optional>
#include <string_view>
#include <vector>

#include "projections/view.h"

namespace poolbook {

// A pool's infrastructure, as its provider's controller would find it. Points into the view that it was made from.
struct Infrastructure {
  enum class Cloud {
    unsupported,  // poolbook cannot read this provider's cloud.
    unknown,      // It was never described, or the group cannot be told from another of its name.
    in_gap,       // It cannot be reached now.
    known,
  };

  const InfraPool* object = nullptr;
  Cloud cloud = Cloud::unsupported;
  const CloudGroup* group = nullptr;    // Null unless the cloud is known and has it.
  std::string_view gate;                // Why the controller stops short of the group, or empty.
  std::vector<std::string_view> drift;  // The fields in which the group departs from what is asked.

  [[nodiscard]] bool is_known() const { return cloud == Cloud::known; }
  [[nodiscard]] bool is_ready() const { return object != nullptr && object->ready && gate.empty(); }
};

namespace gate {
inline constexpr std::string_view paused = "Paused";
inline constexpr std::string_view no_owner = "WaitingForOwner";
inline constexpr std::string_view deleting = "Deleting";
inline constexpr std::string_view deletion_in_progress = "DeletionInProgress";
inline constexpr std::string_view no_group = "NoASGFound";
inline constexpr std::string_view failed = "Failed";
inline constexpr std::string_view cluster_infrastructure = "WaitingForClusterInfrastructure";
inline constexpr std::string_view bootstrap_data = "WaitingForBootstrapData";
}  // namespace gate

struct CloudProvider {
  std::string_view kind;  // Of its infrastructure pools.
  std::string_view finalizer;
  // Sets `cloud`, `group` and `drift`, and may make `gate` more exact. `object` may be null.
  void (*compare_with_cloud)(const Pool& pool, const ClusterView& view, Infrastructure& infrastructure);
};

extern const CloudProvider aws_provider;

// Null for a provider whose cloud poolbook cannot read.
[[nodiscard]] const CloudProvider* cloud_provider_of(const Pool& pool);

// The key of a pool's InfraPool in its infrastructure_scope.
[[nodiscard]] std::string infrastructure_key(const Pool& pool);

// Returns null if the log does not hold it.
[[nodiscard]] const InfraPool* infrastructure_pool_of(const Pool& pool, const State& state);

// The pools that an infrastructure pool or a cloud group is behind.
[[nodiscard]] std::vector<ReconcileKey> pools_behind(const InfraPool& object, const State& state);
[[nodiscard]] std::vector<ReconcileKey> pools_behind(const CloudGroup& group, const State& state);

[[nodiscard]] Infrastructure assess_infrastructure(const Pool& pool, const ClusterView& view);

}  // namespace poolbook
