#pragma once

// Facts are what the rules need from each kind of object, whatever its API version or provider. No fact changes with a
// kubelet's heartbeat, and when two versions give equal facts, no rule runs. schema/state.capnp mirrors these member by
// member.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/identity.h"
#include "model/selector.h"
#include "model/sequence.h"
#include "model/time.h"

namespace poolbook {

using Count = std::int64_t;

struct Meta {
  std::string ns;
  std::string name;
  std::string uid;
  Timestamp created_at;  // The time that the object was first seen, if it does not say.
  std::optional<Timestamp> deleting_since;
  bool paused = false;
  std::vector<std::string> finalizers;
  Sequence changed_by;  // The event that last changed these facts. The engine sets it.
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
  std::vector<Condition> conditions;  // Only those that say if its infrastructure and control plane are up.
  bool infrastructure_ready = false;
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
  bool replicas_managed_externally = false;
  bool has_bootstrap_data = false;
  std::string bootstrap_config;  // The kind and the name of the config.
  std::string kind{machine_pool_kind};
  bool operator==(const Pool&) const = default;
};

struct Machine {
  Meta meta;
  std::string cluster;
  Labels labels;
  std::string pool;  // The name of the pool that its labels or its owner give, if any.
  std::string provider_id;
  std::string node;  // Empty until it has joined.
  std::string failure_reason;
  std::string failure_message;
  bool remediation_requested = false;
  bool skips_remediation = false;
  bool marked_for_deletion = false;  // It is to go first in a scale-down.
  std::vector<Condition> conditions;
  std::vector<std::string> addresses;  // IP addresses only.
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
  // The upper end, for so many in all. A percentage rounds down.
  [[nodiscard]] Count max_of(Count total) const { return is_percentage ? total * max / 100 : max; }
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
  std::string region;
  std::string instance_type;
  bool control_plane_role = false;
  bool ready = false;
  bool cordoned = false;
  NodeOwner owner;
  std::vector<Taint> taints;
  std::vector<Condition> conditions;
  std::vector<std::string> addresses;  // IP addresses only.
  bool operator==(const Node&) const = default;
};

// How a group divides its instances between on-demand and Spot.
struct Distribution {
  std::string on_demand_strategy;
  std::string spot_strategy;
  std::optional<Count> on_demand_base;
  std::optional<Count> on_demand_percentage;
  bool operator==(const Distribution&) const = default;
};

struct InstanceMix {
  std::vector<std::string> instance_types;  // In the order of preference.
  std::optional<Distribution> distribution;
  bool operator==(const InstanceMix&) const = default;
};

// What an infrastructure pool asks of its cloud group, or what the group has.
struct GroupShape {
  std::optional<Count> min_size;
  std::optional<Count> max_size;
  bool capacity_rebalance = false;
  std::optional<InstanceMix> mix;
  std::vector<std::string> subnets;  // Sorted. Empty where the spec does not name them all.
  bool operator==(const GroupShape&) const = default;
};

// The provider's object behind a pool.
struct InfraPool {
  Meta meta;
  std::string kind;
  bool has_owner = false;
  bool ready = false;
  std::string failure;
  std::vector<std::string> provider_ids;
  std::string spec_digest;  // Of all in the spec that people write.
  std::string instance_type;
  bool refresh_disabled = false;
  std::optional<UnhealthyLimit> max_unavailable;  // In a rollout.
  std::string group_source;                       // The account and region of its group, as far as it says.
  std::string launch_template_id;
  GroupShape shape;
  std::optional<Count> generation;
  bool operator==(const InfraPool&) const = default;
};

struct CloudGroup {
  Meta meta;
  std::string source;
  std::optional<Count> desired_size;
  bool being_deleted = false;
  GroupShape shape;
  std::vector<std::string> instances;  // As instance_key gives them.
  std::vector<std::string> in_service;
  bool operator==(const CloudGroup&) const = default;
};

// Shows whether a cluster's workloads kept running. Its key is `kind/namespace/name`.
struct Canary {
  Meta meta;
  bool available = false;
  bool operator==(const Canary&) const = default;
};

// Empty for a kind that no rule reads, and for an object too malformed to be read.
using Facts = std::variant<std::monostate, Cluster, Pool, Machine, HealthCheck, Node, InfraPool, CloudGroup, Canary>;

// The condition of that type, or null.
[[nodiscard]] const Condition* find_condition(const std::vector<Condition>& conditions, std::string_view type);

// Reads a count (`2`), a percentage (`40%`) or a range (`[1-3]`).
[[nodiscard]] std::optional<UnhealthyLimit> parse_unhealthy_limit(std::string_view text);

}  // namespace poolbook
