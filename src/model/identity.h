#pragma once

// The identities of clusters, pools, members and sources. Each has a text form for the API, the log and the store.
// That text is read once, where it enters the program, and all other code works on these types.
//
// `parse` is for text that a user gives, and throws InputError unless the text is well formed. `from_text` is for text
// that poolbook wrote, and never throws: an object may call its cluster or its pool anything at all, slashes included.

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

inline constexpr std::string_view machine_pool_kind = "MachinePool";

// A pool of Nodes. Its text is `namespace/name`, without the kind. An empty one stands for no pool.
struct PoolId {
  std::string ns;
  std::string name;
  std::string kind{machine_pool_kind};

  [[nodiscard]] static PoolId parse(std::string_view text);
  [[nodiscard]] static PoolId from_text(std::string_view text);
  [[nodiscard]] bool empty() const { return name.empty(); }
  [[nodiscard]] std::string text() const { return empty() ? "" : ns + '/' + name; }
  friend auto operator<=>(const PoolId&, const PoolId&) = default;
};

// One place in a pool, from its first sign to its last. A MachinePool knows its members by their provider IDs.
class MemberId {
 public:
  MemberId() = default;

  [[nodiscard]] static MemberId of_instance(std::string_view provider_id) { return from_text(provider_id); }
  [[nodiscard]] static MemberId from_text(std::string_view text);
  [[nodiscard]] const std::string& provider_id() const { return text_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  friend auto operator<=>(const MemberId&, const MemberId&) = default;

 private:
  std::string text_;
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

// These return the identity of a Cluster API object of the management cluster.
[[nodiscard]] ObjectId cluster_api_id(std::string_view kind, const QualifiedName& name);
[[nodiscard]] ObjectId object_id_of(const ClusterId& cluster);
[[nodiscard]] ObjectId object_id_of(const PoolId& pool);

}  // namespace poolbook
