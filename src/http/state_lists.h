#pragma once

// What the routes for the state of pools, health checks and clusters have in common.

#include <map>
#include <string>

#include "http/call.h"

namespace poolbook {

// Where to find one item of a list.
struct Listed {
  ClusterId cluster;
  std::string name;
  std::optional<Moment> deleted;  // When it was deleted, if it was.
};

// Writes an item's members, or returns false if there is no such item.
using WriteItem = std::function<bool(JsonWriter& json, FleetAt& fleet, const Listed& item)>;

// A cursor into state starts with its moment, so that later pages stay at the moment of the first.
inline constexpr std::size_t moment_cursor_bytes = 16;
[[nodiscard]] std::string moment_cursor(Moment moment);
// The moment of the request's cursor, or else the one that the call asks for.
[[nodiscard]] Moment moment_of(const Call& call, const PageRequest& request);
void write_moment(JsonWriter& json, Moment moment, bool covered);

// A list of objects at one moment, oldest first.
class StateList {
 public:
  explicit StateList(const Call& call);

  [[nodiscard]] FleetAt& fleet() { return fleet_; }
  void add(const Meta& meta, Listed item);

  // Adds the objects of one type that `namespace=`, `cluster=` and `wanted` let through.
  template <class T>
  void add_all(const auto& wanted) {
    for (const ClusterId& cluster : fleet_.cluster_ids(call_.text("namespace"))) {
      if (!call_.wants_cluster(cluster)) continue;
      const ClusterView view = fleet_.cluster(cluster, only_tables<T>());
      for (const auto& [name, object] : view.scope.template all<T>()) {
        if (wanted(object)) add(object.meta, {cluster, name});
      }
    }
  }

  [[nodiscard]] Response reply(const WriteItem& write_item);

 private:
  const Call& call_;
  PageRequest request_;
  FleetAt fleet_;
  std::map<std::string, Listed> items_;
};

// The reply for the one object of this kind that the path names.
[[nodiscard]] Response state_reply(const Call& call, std::string_view kind, const WriteItem& write_item);

void write_node(JsonWriter& json, const Node& node);

// The members that every item starts with.
void write_identity(JsonWriter& json, std::string_view kind, const Meta& meta, const ClusterView& view);

}  // namespace poolbook
