#pragma once

// What the rules need from each kind of object, whatever its API version or provider. Nothing here changes with a
// heartbeat: when two versions give equal facts, no rule runs. schema/state.capnp mirrors these member by member.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/selector.h"
#include "model/sequence.h"
#include "model/time.h"

namespace poolbook {

using Count = std::int64_t;

struct Meta {
  std::string ns;
  std::string name;
  std::string uid;
  Timestamp created_at;  // When it was first seen, if it does not say.
  std::optional<Timestamp> deleting_since;
  bool paused = false;
  Sequence changed_by;  // The event that last changed these facts. The projector sets it.
  bool operator==(const Meta&) const = default;
};

struct Condition {
  std::string type;
  std::string status;
  std::optional<Timestamp> since;
  bool operator==(const Condition&) const = default;
};

struct Cluster {
  Meta meta;
  std::vector<Condition> conditions;  // InfrastructureReady and ControlPlaneInitialized only.
  bool operator==(const Cluster&) const = default;
};

struct NodeRef {
  std::string name;
  std::string uid;
  friend auto operator<=>(const NodeRef&, const NodeRef&) = default;
};

// What a controller wrote in a pool's status.
struct Reported {
  std::string phase;
  std::optional<Count> ready_replicas;
  std::vector<NodeRef> node_refs;
  bool operator==(const Reported&) const = default;
};

struct Pool {
  Meta meta;
  std::string cluster;
  Labels labels;
  std::optional<Count> replicas;
  std::string version;
  std::vector<std::string> provider_ids;
  std::string infrastructure_kind;
  std::string infrastructure_name;
  Reported reported;
  bool operator==(const Pool&) const = default;
};

struct Machine {
  Meta meta;
  std::string cluster;
  Labels labels;
  std::string pool;  // The name of the MachinePool that it is part of, if any.
  std::string provider_id;
  std::string node;  // Empty until it has joined.
  std::string failure_reason;
  std::string failure_message;
  bool remediation_requested = false;
  bool skips_remediation = false;
  std::vector<Condition> conditions;
  bool operator==(const Machine&) const = default;
};

struct UnhealthyCondition {
  std::string type;
  std::string status;
  Duration timeout{};
  bool operator==(const UnhealthyCondition&) const = default;
};

// How many targets may be unhealthy for remediation to go on.
struct UnhealthyLimit {
  std::string spec = "100%";  // As it was written.
  Count min = 0;
  Count max = 100;
  bool is_percentage = true;
  bool operator==(const UnhealthyLimit&) const = default;
};

struct HealthCheck {
  // The controllers of the two API versions look at a Machine in a different order.
  enum class Rules { v1beta1, v1beta2 };

  Meta meta;
  std::string cluster;
  Rules rules = Rules::v1beta2;
  std::optional<Selector> selector;  // Without one, nothing is a target.
  Duration startup_timeout{};        // Zero is off.
  std::vector<UnhealthyCondition> node_conditions;
  std::vector<UnhealthyCondition> machine_conditions;
  UnhealthyLimit limit;
  bool operator==(const HealthCheck&) const = default;
};

// The four annotations by which a Node names its owner.
struct NodeOwner {
  std::string cluster_name;
  std::string cluster_namespace;
  std::string kind;
  std::string name;
  bool operator==(const NodeOwner&) const = default;
};

struct Taint {
  std::string key;
  std::string json;  // The whole taint, which a patch must repeat to keep it.
  bool operator==(const Taint&) const = default;
};

struct Node {
  Meta meta;
  std::string provider_id;
  std::string version;
  std::string zone;
  bool ready = false;
  bool cordoned = false;
  NodeOwner owner;
  std::vector<Taint> taints;
  std::vector<Condition> conditions;
  bool operator==(const Node&) const = default;
};

// Empty for a kind that no rule reads, and for an object too malformed to be read.
using Facts = std::variant<std::monostate, Cluster, Pool, Machine, HealthCheck, Node>;

// The condition of that type, or null.
[[nodiscard]] const Condition* find_condition(const std::vector<Condition>& conditions, std::string_view type);

// Reads a count (`2`), a percentage (`40%`) or a range (`[1-3]`).
[[nodiscard]] std::optional<UnhealthyLimit> parse_unhealthy_limit(std::string_view text);

}  // namespace poolbook
