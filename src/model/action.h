#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/event.h"
#include "model/facts.h"
#include "model/identity.h"

namespace poolbook {

// What an action, a finding or an item of history is about.
struct Subject {
  std::string kind;
  std::string ns;  // A Node has the namespace of its cluster.
  std::string name;
  std::string uid;
  std::string cluster;  // The cluster's name, without its namespace.

  [[nodiscard]] ClusterId cluster_id() const { return {ns, cluster}; }
  // For these two, the subject must be a pool.
  [[nodiscard]] PoolId pool_id() const { return PoolId::of(cluster_id(), pool_key()); }
  [[nodiscard]] PoolKey pool_key() const { return {kind, name}; }
  bool operator==(const Subject&) const = default;
};

// The values that a PatchNode action would write. Every other annotation stays.
struct NodePatch {
  NodeOwner owner;
  std::vector<Taint> taints;  // All that remain.
  bool operator==(const NodePatch&) const = default;
};

// What an action would write, as far as its type has something to write.
struct Remedy {
  std::optional<NodePatch> node_patch;
  std::optional<std::vector<NodeRef>> node_refs;
  std::string false_condition;      // The type of a condition to set to False, with the action's reason and message.
  std::vector<std::string> fields;  // Those of a cloud group to set.
  std::string finalizer;
  bool operator==(const Remedy&) const = default;
};

// What a correct controller would do. poolbook reports actions, and never carries one out.
struct Action {
  enum class State { open, overdue, done, lapsed };

  std::string id;
  std::string type;
  Subject target;
  PoolId pool;    // Empty if the target is in no pool.
  Subject owner;  // The pool or health check whose rules call for it.
  std::string reason;
  std::string message;
  Remedy remedy;
  Sequence cause;
  Timestamp opened_at;
  std::optional<Timestamp> overdue_at;
  std::optional<Timestamp> closed_at;
  Sequence closing_cause;  // The event that showed it done or no longer needed.
  State state = State::open;
  Sequence opened_by;  // The `action.opened` event, which orders actions. The engine sets it.
  bool operator==(const Action&) const = default;
};

[[nodiscard]] std::string_view name_of(Action::State state);

// Returns the type of the event that logs an action's move into `state`.
[[nodiscard]] EventType event_type_of(Action::State state);

}  // namespace poolbook
