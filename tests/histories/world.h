#pragma once

// The fleet that a random history happens to, and its objects as JSON. These types share no code with poolbook's own
// model, so that a mistake there is not repeated here.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/time.h"

namespace poolbook::world {

inline constexpr const char* account = "111122223333";
inline constexpr const char* region = "eu-west-1";
inline constexpr const char* aws_finalizer = "awsmachinepool.infrastructure.cluster.x-k8s.io";
inline constexpr const char* uninitialized_taint = "node.cluster.x-k8s.io/uninitialized";

using Strings = std::map<std::string, std::string>;

struct Status {
  std::string value;
  Timestamp since;
};

// What every Kubernetes object has.
struct Object {
  std::string api_version;
  std::string kind;
  std::string ns;
  std::string name;
  std::string uid;  // Empty while the object does not exist.
  int resource_version = 0;
  Timestamp created_at;
  std::optional<Timestamp> deleting_since;
  Strings labels;
  Strings annotations;
  std::set<std::string> finalizers;
  std::string owner_pool;
  std::map<std::string, Status> conditions;

  [[nodiscard]] bool exists() const { return !uid.empty(); }
  [[nodiscard]] bool has(const std::string& condition, std::string_view value) const;
  void set(const std::string& condition, const std::string& value, Timestamp now);
};

struct Instance {
  int number = 0;
  std::string provider_id;
  std::string zone;
  std::string version;
  std::string type;
  bool boots = true;  // If false, it never gets a Node.

  [[nodiscard]] std::string cloud_id() const;
  [[nodiscard]] std::string node_name() const;
  bool operator==(const Instance& other) const { return number == other.number; }
};

struct Node : Object {
  Instance instance;
  bool cordoned = false;
  std::set<std::string> taints;
  Timestamp heartbeat;
};

struct Machine : Object {
  std::string cluster;
  Instance instance;
  std::string node;
  std::string failure;
};

struct GroupShape {
  int min_size = 0;
  int max_size = 300;
  bool capacity_rebalance = false;
  std::string subnet = "subnet-a";
  std::string override_type;  // If set, there is a mixed instances policy.
  bool operator==(const GroupShape&) const = default;
};

// A group in the cloud. Only those of AWSMachinePools are described to poolbook.
struct Group {
  std::string name;
  bool exists = false;
  bool deleting = false;
  int desired = 0;
  GroupShape shape;
  std::vector<Instance> instances;
};

struct InfraPool : Object {
  GroupShape shape;
  std::string instance_type = "m5.large";
  std::vector<Instance> instances;
  bool names_account = false;
  bool has_launch_template = false;
  bool ready = false;
  bool refresh_disabled = false;
  std::string max_unavailable;  // JSON, or empty.
  std::string failure;
};

struct NodeRef {
  std::string name;
  std::string uid;
  bool operator==(const NodeRef&) const = default;
};

struct Pool : Object {
  std::string cluster;
  std::optional<int> replicas;
  std::string version = "v1.33.4";
  bool has_bootstrap_data = true;
  bool has_machines = true;
  bool is_malformed = false;
  std::vector<Instance> instances;
  std::vector<NodeRef> node_refs;
  int ready_replicas = 0;
  InfraPool infra;  // It has no kind if the pool refers to none.
  Group group;

  [[nodiscard]] bool is_aws() const { return infra.kind == "AWSMachinePool"; }
};

struct HealthCheck : Object {
  std::string cluster;
  std::string selector;  // JSON.
  std::string limit;     // JSON: a count, a percentage or a range. Empty for none.
  int timeout_seconds = 0;
  std::optional<int> startup_seconds;
};

struct Cluster : Object {
  std::vector<Pool> pools;
  std::vector<HealthCheck> checks;
  std::map<std::string, Node> nodes;
  std::map<std::string, Machine> machines;
  Object canary;

  [[nodiscard]] std::string source() const { return ns + '/' + name; }
};

[[nodiscard]] std::string json_of(const Object& object);
[[nodiscard]] std::string json_of(const Node& node);
[[nodiscard]] std::string json_of(const Machine& machine);
[[nodiscard]] std::string json_of(const InfraPool& infra);
[[nodiscard]] std::string json_of(const Pool& pool);
[[nodiscard]] std::string json_of(const HealthCheck& check);
[[nodiscard]] std::string json_of(const Group& group);

}  // namespace poolbook::world
