#include "controllers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace poolbook::world {
namespace {

constexpr const char* owner_name = "cluster.x-k8s.io/owner-name";

bool lists(const std::vector<Instance>& instances, const Instance& instance) {
  return std::ranges::find(instances, instance) != instances.end();
}

std::string machine_name(const Instance& instance) { return fmt::format("machine-{}", instance.number); }

Node new_node(const Stage& stage, const Instance& instance) {
  Node node{{.api_version = "v1", .kind = "Node", .name = instance.node_name()}, instance};
  node.labels = {{"topology.kubernetes.io/zone", instance.zone},
                 {"topology.kubernetes.io/region", region},
                 {"node.kubernetes.io/instance-type", instance.type}};
  if (instance.type == "control") node.labels["node-role.kubernetes.io/control-plane"] = "";
  node.set("Ready", "True", stage.now);
  node.heartbeat = stage.now;
  return node;
}

class Controllers {
 public:
  Controllers(Stage& stage, Cluster& cluster, Pool& pool)
      : stage_(stage), cluster_(cluster), pool_(pool), infra_(pool.infra), group_(pool.group) {}

  void create_settled(int size) {
    pool_.replicas = pool_.ready_replicas = group_.desired = size;
    group_.exists = true;
    while (std::ssize(group_.instances) < size) group_.instances.push_back(new_instance());
    pool_.instances = infra_.instances = group_.instances;
    for (const Instance& instance : pool_.instances) {
      Node& node = cluster_.nodes[instance.node_name()] = new_node(stage_, instance);
      claim(node);
      stage_.write(cluster_, node);
      pool_.node_refs.push_back({node.name, node.uid});
      if (!pool_.has_machines) continue;
      Machine& machine = add_machine(cluster_, instance, pool_.name);
      machine.node = node.name;
      stage_.write(cluster_, machine);
    }
    infra_.owner_pool = pool_.name;
    infra_.finalizers = {aws_finalizer};
    infra_.has_launch_template = infra_.ready = true;
    stage_.describe_group(pool_);
    write_infra();
    stage_.write(cluster_, pool_);
  }

  void run_provider() {
    if (infra_.exists() && infra_.deleting_since) return tear_down_group();
    if (!pool_.exists()) return;
    if (!infra_.exists() && !infra_.kind.empty()) {
      if (!pool_.deleting_since) write_infra();
      return;
    }
    if (infra_.owner_pool.empty()) {
      infra_.owner_pool = pool_.name;
      return write_infra();
    }
    if (infra_.finalizers.insert(aws_finalizer).second) write_infra();
    if (!std::exchange(infra_.has_launch_template, true)) write_infra();
    const bool is_external = pool_.annotations.contains("cluster.x-k8s.io/replicas-managed-by");
    if (is_external && group_.exists && pool_.replicas != group_.desired) {
      pool_.replicas = group_.desired;
      stage_.write(cluster_, pool_);
    }
    const int desired = pool_.replicas.value_or(1);
    if (group_.exists && group_.desired == desired && group_.shape == infra_.shape) return;
    call("autoscaling", group_.exists ? "UpdateAutoScalingGroup" : "CreateAutoScalingGroup",
         fmt::format(R"("autoScalingGroupName":"{}","desiredCapacity":{})", group_.name, desired));
    group_.exists = true;
    group_.deleting = false;
    group_.desired = desired;
    group_.shape = infra_.shape;
    stage_.describe_group(pool_);
  }

  void run_cloud() {
    if (!group_.exists || group_.deleting) return;
    const std::vector<Instance> before = group_.instances;
    const auto is_old = [&](const Instance& each) {
      return each.version != pool_.version || each.type != infra_.instance_type;
    };
    const auto old = std::ranges::find_if(group_.instances, is_old);
    if (old != group_.instances.end() && !infra_.refresh_disabled) terminate(*old);
    while (std::ssize(group_.instances) > group_.desired) terminate(stage_.any_of(group_.instances));
    while (std::ssize(group_.instances) < group_.desired) {
      Instance& instance = group_.instances.emplace_back(new_instance());
      instance.boots = !stage_.one_in(10);
      if (stage_.one_in(3)) notice("EC2 Instance Launch Successful", instance);
    }
    if (group_.instances != before) stage_.describe_group(pool_);
  }

  void list_instances() {
    if (infra_.instances == group_.instances && infra_.ready == group_.exists) return;
    infra_.instances = group_.instances;
    infra_.ready = infra_.names_account = group_.exists;
    if (infra_.exists()) write_infra();
  }

  void copy_list() {
    if (!pool_.exists() || pool_.instances == infra_.instances) return;
    pool_.instances = infra_.instances;
    stage_.write(cluster_, pool_);
  }

  void run_kubelets() {
    for (const Instance& instance : group_.instances) {
      if (!instance.boots || cluster_.nodes.contains(instance.node_name())) continue;
      Node& node = cluster_.nodes[instance.node_name()] = new_node(stage_, instance);
      node.taints = {uninitialized_taint};
      stage_.write(cluster_, node);
    }
  }

  void run_machine_controller() {
    std::vector<std::string> gone;
    for (const auto& [name, machine] : cluster_.machines) {
      const bool is_over = machine.deleting_since || !lists(pool_.instances, machine.instance);
      if (machine.owner_pool == pool_.name && is_over) gone.push_back(name);
    }
    for (const std::string& name : gone) delete_machine(stage_, cluster_, name);
    if (!pool_.has_machines || !pool_.exists()) return;
    for (const Instance& instance : pool_.instances) {
      const auto known = cluster_.machines.find(machine_name(instance));
      Machine& machine = known != cluster_.machines.end() ? known->second : add_machine(cluster_, instance, pool_.name);
      const bool joins = machine.node.empty() && cluster_.nodes.contains(instance.node_name());
      if (joins) machine.node = instance.node_name();
      if (joins || !machine.exists()) stage_.write(cluster_, machine);
    }
  }

  void run_pool_controller() {
    if (!pool_.exists()) return;
    if (pool_.deleting_since) return tear_down_pool();
    delete_retired_nodes();
    std::vector<NodeRef> refs;
    int ready = 0;
    for (const Instance& instance : pool_.instances) {
      const auto found = cluster_.nodes.find(instance.node_name());
      if (found == cluster_.nodes.end()) continue;
      Node& node = found->second;
      if (claim(node)) stage_.write(cluster_, node);
      refs.push_back({node.name, node.uid});
      ready += node.has("Ready", "True") ? 1 : 0;
    }
    if (refs == pool_.node_refs && ready == pool_.ready_replicas) return;
    pool_.node_refs = refs;
    pool_.ready_replicas = ready;
    stage_.write(cluster_, pool_);
  }

  // It ignores every check's timeouts and limit, so it is sometimes right and sometimes early.
  void run_health_controller() {
    for (auto& [name, machine] : cluster_.machines) {
      if (machine.owner_pool != pool_.name || machine.deleting_since) continue;
      const auto node = cluster_.nodes.find(machine.node);
      const bool is_well = node != cluster_.nodes.end() && node->second.has("Ready", "True") &&
                           !machine.annotations.contains("cluster.x-k8s.io/remediate-machine");
      const bool is_marked = machine.has("HealthCheckSucceeded", "False");
      if (is_well != is_marked && (is_well || stage_.one_in(2))) continue;
      if (is_marked && !is_well) {
        machine.deleting_since = stage_.now;
        std::erase(group_.instances, machine.instance);
      }
      machine.set("HealthCheckSucceeded", is_well ? "True" : "False", stage_.now);
      stage_.write(cluster_, machine);
    }
  }

 private:
  Instance new_instance() {
    Instance instance{.number = stage_.next_number(),
                      .zone = region + stage_.pick({"a", "a", "b", "c"}),
                      .version = pool_.version,
                      .type = infra_.instance_type};
    instance.provider_id = infra_.kind == "AzureMachinePool"
                               ? fmt::format(
                                     "azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/"
                                     "virtualMachineScaleSets/{}/virtualMachines/{}",
                                     group_.name, instance.number)
                               : fmt::format("aws:///{}/{}", instance.zone, instance.cloud_id());
    return instance;
  }

  // Returns whether that changed the Node.
  bool claim(Node& node) const {
    const Strings before = node.annotations;
    node.annotations["cluster.x-k8s.io/cluster-name"] = cluster_.name;
    node.annotations["cluster.x-k8s.io/cluster-namespace"] = cluster_.ns;
    node.annotations["cluster.x-k8s.io/owner-kind"] = "MachinePool";
    node.annotations[owner_name] = pool_.name;
    return node.taints.erase(uninitialized_taint) > 0 || node.annotations != before;
  }

  void terminate(Instance instance) {  // NOLINT(performance-unnecessary-value-param): it is erased from its list.
    const auto node = cluster_.nodes.find(instance.node_name());
    if (node != cluster_.nodes.end() && stage_.one_in(2)) {
      node->second.cordoned = true;
      stage_.write(cluster_, node->second);
    }
    if (stage_.one_in(2)) notice("EC2 Instance Terminate Successful", instance);
    std::erase(group_.instances, instance);
  }

  void delete_retired_nodes() {
    std::vector<std::string> retired;
    for (const auto& [name, node] : cluster_.nodes) {
      const auto owner = node.annotations.find(owner_name);
      if (owner != node.annotations.end() && owner->second == pool_.name && !lists(pool_.instances, node.instance))
        retired.push_back(name);
    }
    for (const std::string& name : retired) delete_node(stage_, cluster_, name);
  }

  void tear_down_group() {
    if (group_.exists) {
      if (!group_.deleting)
        call("autoscaling", "DeleteAutoScalingGroup", fmt::format(R"("autoScalingGroupName":"{}")", group_.name));
      group_.exists = !std::exchange(group_.deleting, true);
      group_.instances.clear();
      return stage_.describe_group(pool_);
    }
    if (infra_.finalizers.erase(aws_finalizer) > 0) write_infra();
    stage_.remove(cluster_, infra_);
    infra_.has_launch_template = infra_.ready = infra_.names_account = false;
    infra_.owner_pool.clear();
  }

  void tear_down_pool() {
    if (infra_.exists()) {
      if (infra_.deleting_since) return;
      infra_.deleting_since = stage_.now;
      return write_infra();
    }
    pool_.instances.clear();
    pool_.node_refs.clear();
    delete_retired_nodes();
    stage_.remove(cluster_, pool_);
  }

  void write_infra() {
    if (!infra_.kind.empty()) stage_.write(cluster_, infra_);
  }
  void call(std::string_view service, std::string_view name, std::string_view parameters) {
    if (pool_.is_aws()) stage_.cloud_call("capa", service, name, parameters);
  }
  void notice(std::string_view type, const Instance& instance) {
    if (!pool_.is_aws()) return;
    stage_.cloud_notice(
        "autoscaling", type,
        fmt::format(R"("AutoScalingGroupName":"{}","EC2InstanceId":"{}")", group_.name, instance.cloud_id()));
  }

  Stage& stage_;
  Cluster& cluster_;
  Pool& pool_;
  InfraPool& infra_;
  Group& group_;
};

}  // namespace

bool reconcile(Stage& stage, Cluster& cluster, Pool& pool, std::size_t forgets_one_in) {
  const std::size_t before = stage.lines.size();
  Controllers controllers{stage, cluster, pool};
  for (const auto turn : {&Controllers::run_provider, &Controllers::run_cloud, &Controllers::list_instances,
                          &Controllers::copy_list, &Controllers::run_kubelets, &Controllers::run_machine_controller,
                          &Controllers::run_pool_controller, &Controllers::run_health_controller}) {
    if (forgets_one_in != 0 && stage.one_in(forgets_one_in)) continue;
    stage.now += std::chrono::seconds{stage.pick({0, 0, 1, 3, 20})};
    (controllers.*turn)();
  }
  return stage.lines.size() > before;
}

void create_settled(Stage& stage, Cluster& cluster, Pool& pool, int size) {
  Controllers{stage, cluster, pool}.create_settled(size);
}

Node& register_node(Stage& stage, Cluster& cluster, const Instance& instance) {
  Node& node = cluster.nodes[instance.node_name()] = new_node(stage, instance);
  stage.write(cluster, node);
  return node;
}

Machine& add_machine(Cluster& cluster, const Instance& instance, const std::string& pool) {
  Machine machine{{.api_version = cluster.api_version, .kind = "Machine", .ns = cluster.ns}, cluster.name, instance};
  machine.name = machine_name(instance);
  machine.owner_pool = pool;
  machine.labels = {{"cluster.x-k8s.io/cluster-name", cluster.name},
                    {pool.empty() ? "cluster.x-k8s.io/control-plane" : "cluster.x-k8s.io/pool-name", pool}};
  return cluster.machines[machine.name] = machine;
}

void delete_node(Stage& stage, Cluster& cluster, const std::string& name) {
  auto entry = cluster.nodes.extract(name);
  if (entry) stage.remove(cluster, entry.mapped());
}

void delete_machine(Stage& stage, Cluster& cluster, const std::string& name) {
  auto entry = cluster.machines.extract(name);
  if (entry) stage.remove(cluster, entry.mapped());
}

}  // namespace poolbook::world
