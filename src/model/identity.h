#pragma once

// The identities of clusters, pools and sources. Each has a text form for the API, the log and the store.
// That text is read once, where it enters the program, and all other code works on these types.
//
// `parse` is for text that a user gives, and throws InputError unless the text is well formed. `from_text` is for text
// that poolbook wrote, and never throws: an object may call its cluster or its pool anything at all, slashes included.

#include <optional>
#include <string>
#include <string_view>

#include "model/names.h"

namespace poolbook {

// A workload cluster, named after its Cluster object. Its text is `namespace/name`. An empty one stands for no cluster.
struct ClusterId {
  std::string ns;
  std::string name;

  [[nodiscard]] static ClusterId parse(std::string_view text);
  [[nodiscard]] static ClusterId from_text(std::string_view text);
  [[nodiscard]] bool empty() const { return ns.empty() && name.empty(); }
  [[nodiscard]] std::string text() const { return empty() ? "" : ns + '/' + name; }
  friend auto operator<=>(const ClusterId&, const ClusterId&) = default;
};

// The kinds of pool. A control plane has its provider's own kind, and no object has the kind NodeGroup.
inline constexpr std::string_view machine_pool_kind = "MachinePool";
inline constexpr std::string_view deployment_kind = "MachineDeployment";
inline constexpr std::string_view machine_set_kind = "MachineSet";
inline constexpr std::string_view node_pool_kind = "NodePool";
inline constexpr std::string_view node_group_kind = "NodeGroup";

[[nodiscard]] inline bool is_control_plane_kind(std::string_view kind) { return kind.ends_with("ControlPlane"); }
// Such a pool is known from its own cluster, so two clusters of one namespace can each have one of a name.
[[nodiscard]] inline bool is_workload_pool_kind(std::string_view kind) {
  return kind == node_pool_kind || kind == node_group_kind;
}
[[nodiscard]] bool is_pool_kind(std::string_view kind);

// Tells a pool from the others of its cluster. Its text is `kind:name`, but a MachinePool's is its name alone, as in
// format 1. An empty one stands for no pool.
class PoolKey {
 public:
  PoolKey() = default;
  PoolKey(std::string_view kind, std::string_view name);
  [[nodiscard]] static PoolKey from_text(std::string_view text);

  [[nodiscard]] std::string_view kind() const;
  [[nodiscard]] std::string name() const { return text_.substr(text_.find(':') + 1); }
  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] const std::string& text() const { return text_; }

  friend auto operator<=>(const PoolKey&, const PoolKey&) = default;

 private:
  std::string text_;
};

// Tells a pool from all others of the fleet. An empty one stands for no pool.
struct PoolId {
  std::string ns;
  std::string name;
  std::string kind{machine_pool_kind};
  std::string cluster;  // The cluster's name, only for the kinds of is_workload_pool_kind.

  [[nodiscard]] static PoolId of(const ClusterId& cluster, const PoolKey& key);
  [[nodiscard]] static PoolId from_stored_text(std::string_view text);

  [[nodiscard]] bool empty() const { return name.empty(); }
  [[nodiscard]] PoolKey key() const { return {kind, name}; }
  // The API's `namespace/name`, which several pools can share.
  [[nodiscard]] std::string text() const { return empty() ? "" : ns + '/' + name; }
  // The store's `namespace/key@cluster`, which no other pool has.
  [[nodiscard]] std::string stored_text() const;

  friend auto operator<=>(const PoolId&, const PoolId&) = default;
};

// A pool as a user names it. query/pool_choice.h finds out which one is meant.
struct PoolName {
  QualifiedName name;
  std::optional<std::string> kind;
  std::optional<std::string> cluster;  // With or without its namespace.
};

// Where events come from: the management cluster, a workload cluster, or a cloud's account and region. Its text is the
// `source` of an event, and sources are ordered by their texts.
class SourceId {
 public:
  SourceId() = default;
  SourceId(const ClusterId& cluster) : text_(cluster.text()) {}  // A cluster is the source of its Nodes.

  [[nodiscard]] static SourceId management() { return from_text(management_source); }
  [[nodiscard]] static SourceId from_text(std::string_view text);
  [[nodiscard]] bool is_management() const { return text_ == management_source; }
  [[nodiscard]] bool is_cloud() const { return is_cloud_source(text_); }
  // The result is empty unless the source is a workload cluster. Its namespace decides who may see the source.
  [[nodiscard]] ClusterId cluster() const;
  [[nodiscard]] const std::string& text() const { return text_; }
  friend auto operator<=>(const SourceId&, const SourceId&) = default;

 private:
  std::string text_;
};

// These return the identity of an object. That of a NodeGroup is never in the log.
[[nodiscard]] ObjectId cluster_api_id(std::string_view kind, const QualifiedName& name);
[[nodiscard]] ObjectId object_id_of(const ClusterId& cluster);
[[nodiscard]] ObjectId object_id_of(const PoolId& pool);

}  // namespace poolbook
