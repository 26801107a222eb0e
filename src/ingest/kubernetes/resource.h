#pragma once

#include <set>
#include <string>
#include <vector>

#include "codec/json.h"
#include "ingest/kubernetes/watch_machine.h"

namespace poolbook::kube {

inline constexpr std::string_view cluster_api_group = "cluster.x-k8s.io";

struct GroupKind {
  std::string group;  // Empty for the core group.
  std::string kind;
  friend auto operator<=>(const GroupKind&, const GroupKind&) = default;
};

// What one watch follows.
struct Resource {
  GroupKind type;
  std::string version;
  std::string plural;
  std::string ns;  // Empty for all namespaces.
  std::string field_selector;
  std::string label_selector;
  bool (*keeps)(Json object) = nullptr;  // Filters where no selector can. Null keeps all objects.
  bool optional = false;                 // Its source is covered without it, if it has never been readable.
  // Its watch may go on from the RV of a list that shows no change. That would skip an object which came and went
  // unseen, so it is only for Events: they last an hour, and a quiet watch of them gets no bookmarks and would expire.
  bool skips_ahead = false;

  // Returns a key that tells this resource from the others of its source, whatever the API version.
  [[nodiscard]] std::string key() const;
  [[nodiscard]] std::string api_version() const;

  [[nodiscard]] std::string target(const ListPage& page) const;
  [[nodiscard]] std::string target(const Follow& follow) const;
  bool operator==(const Resource&) const = default;
};

// These return what is watched in each cluster whose Nodes are recorded. Discovery says how Karpenter's kinds are
// served.
[[nodiscard]] Resource cluster_nodes();
[[nodiscard]] std::set<GroupKind> karpenter_kinds();
[[nodiscard]] Resource cluster_events(bool has_karpenter);

// Returns the canaries' resources, which are watched in workload clusters if there is a selector for them.
[[nodiscard]] std::vector<Resource> canary_resources(const std::string& selector);

// Returns the management cluster's Events about Cluster API's objects.
[[nodiscard]] Resource management_events();

}  // namespace poolbook::kube
