#include "codec/kube/columns.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "codec/json_writer.h"
#include "codec/kube/field_selector.h"
#include "model/identity.h"

namespace poolbook {
namespace {

using KubeColumns = std::vector<KubeColumn>;

// Formats an age as Kubernetes does, in coarser units the older it is.
std::string kube_age(std::optional<Timestamp> since, Timestamp now) {
  if (!since) return "<unknown>";
  const std::int64_t seconds = std::chrono::duration_cast<std::chrono::seconds>(now - *since).count();
  const std::int64_t minutes = seconds / 60, hours = minutes / 60, days = hours / 24;
  const auto both = [](std::int64_t large, char unit, std::int64_t small, char small_unit) {
    return small == 0 ? fmt::format("{}{}", large, unit) : fmt::format("{}{}{}{}", large, unit, small, small_unit);
  };
  if (seconds < -1) return "<invalid>";
  if (minutes < 2) return fmt::format("{}s", std::max<std::int64_t>(seconds, 0));
  if (hours < 3) return both(minutes, 'm', minutes < 10 ? seconds % 60 : 0, 's');
  if (days < 2) return both(hours, 'h', hours < 8 ? minutes % 60 : 0, 'm');
  if (days < 2 * std::int64_t{365}) return both(days, 'd', days < 8 ? hours % 24 : 0, 'h');
  return both(days / 365, 'y', days / 365 < 8 ? days % 365 : 0, 'd');
}

KubeColumn wide_column(KubeColumn column) {
  column.is_wide = true;
  return column;
}

KubeColumn computed_column(std::string_view name, std::string (*text)(Json)) {
  return {name, "string", [text](Json object, Timestamp /*now*/) { return to_json(printable(text(object))); }};
}

// If the field is absent, the cell is `if_empty`, or null without that.
KubeColumn text_column(std::string_view name, std::string path, std::optional<std::string_view> if_empty = {}) {
  return {name, "string", [path = std::move(path), if_empty](Json object, Timestamp /*now*/) {
            const std::string text = field_text(field_at(object, path));
            return text.empty() ? to_json(if_empty) : to_json(printable(text));
          }};
}

KubeColumn count_column(std::string_view name, std::string_view path) {
  return {name, "integer",
          [path](Json object, Timestamp /*now*/) { return to_json(field_at(object, path).integer()); }};
}

// The age counts from the first of `paths` that the object has.
KubeColumn age_column(std::string_view name = "Age",
                      std::vector<std::string_view> paths = {"metadata.creationTimestamp"}) {
  return {name, "string", [paths = std::move(paths)](Json object, Timestamp now) {
            Json time;
            for (const std::string_view path : paths) time = time.or_else(field_at(object, path));
            return to_json(kube_age(time.time(), now));
          }};
}

KubeColumn condition_column(std::string_view name, std::string_view type) {
  return text_column(name, fmt::format("status.conditions[{}].status", type));
}

std::string node_status_cell(Json node) {
  const Json ready = field_at(node, "status.conditions[Ready]");
  const std::string status = !ready ? "Unknown" : ready["status"].text() == "True" ? "Ready" : "NotReady";
  return node["spec"]["unschedulable"].is_true() ? status + ",SchedulingDisabled" : status;
}

std::string node_roles_cell(Json node) {
  constexpr std::string_view prefix = "node-role.kubernetes.io/";
  std::set<std::string_view> roles;
  for (const auto& [key, value] : node["metadata"]["labels"].members()) {
    if (key.starts_with(prefix)) roles.insert(key.substr(prefix.size()));
    if (key == "kubernetes.io/role") roles.insert(value.text());
  }
  roles.erase("");
  return roles.empty() ? "<none>" : fmt::format("{}", fmt::join(roles, ","));
}

KubeColumns node_columns() {
  return {computed_column("Status", node_status_cell),
          computed_column("Roles", node_roles_cell),
          age_column(),
          text_column("Version", "status.nodeInfo.kubeletVersion", ""),
          wide_column(text_column("Internal-IP", "status.addresses[InternalIP].address", "<none>")),
          wide_column(text_column("External-IP", "status.addresses[ExternalIP].address", "<none>")),
          wide_column(text_column("OS-Image", "status.nodeInfo.osImage", "<unknown>")),
          wide_column(text_column("Kernel-Version", "status.nodeInfo.kernelVersion", "<unknown>")),
          wide_column(text_column("Container-Runtime", "status.nodeInfo.containerRuntimeVersion", "<unknown>"))};
}

// These read an Event of the core group or of events.k8s.io.
Json event_subject(Json event) { return event["involvedObject"].or_else(event["regarding"]); }

std::string event_object_cell(Json event) {
  const std::string kind = KubeResource{.kind = event_subject(event)["kind"].string()}.singular();
  const std::string name = event_subject(event)["name"].string();
  return name.empty() ? kind : kind + '/' + name;
}

std::string event_source_cell(Json event) {
  const Json source = event["source"].or_else(event["deprecatedSource"]);
  const std::string component =
      source["component"].or_else(event["reportingComponent"]).or_else(event["reportingController"]).string();
  const std::string host = source["host"].or_else(event["reportingInstance"]).string();
  return host.empty() ? component : component + ", " + host;
}

std::string event_message_cell(Json event) {
  const std::string message = event["message"].or_else(event["note"]).string();
  return message.substr(0, message.find_last_not_of(" \n") + 1);
}

std::string event_count_cell(Json event, Timestamp /*now*/) {
  const Json count = event["series"]["count"].or_else(event["count"]).or_else(event["deprecatedCount"]);
  return to_json(std::max<std::int64_t>(count.integer().value_or(1), 1));
}

KubeColumns event_columns() {
  return {
      age_column("Last Seen", {"series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "firstTimestamp",
                               "eventTime"}),
      text_column("Type", "type", ""),
      text_column("Reason", "reason", ""),
      computed_column("Object", event_object_cell),
      wide_column(computed_column("Subobject", [](Json event) { return event_subject(event)["fieldPath"].string(); })),
      wide_column(computed_column("Source", event_source_cell)),
      computed_column("Message", event_message_cell),
      wide_column(age_column("First Seen", {"firstTimestamp", "deprecatedFirstTimestamp", "eventTime"})),
      wide_column({"Count", "integer", event_count_cell}),
      wide_column(text_column("Name", "metadata.name"))};
}

std::string deployment_ready_cell(Json deployment) {
  return fmt::format("{}/{}", deployment["status"]["readyReplicas"].integer().value_or(0),
                     deployment["spec"]["replicas"].integer().value_or(1));
}

// Karpenter first counted a pool's Nodes among its resources, and later gave them a field.
std::string node_pool_nodes_cell(Json pool) {
  return field_text(pool["status"]["nodes"].or_else(pool["status"]["resources"]["nodes"]));
}

// The key is the kind, with the version where versions differ. columns_of adds the Name column.
std::map<std::string, KubeColumns, std::less<>> known_columns() {
  const std::string pool{machine_pool_kind};
  const KubeColumn age = age_column();
  const KubeColumn cluster = text_column("Cluster", "spec.clusterName");
  const KubeColumn labelled_cluster = text_column("Cluster", "metadata.labels[cluster.x-k8s.io/cluster-name]");
  const KubeColumn phase = text_column("Phase", "status.phase");
  const KubeColumn paused = wide_column(condition_column("Paused", "Paused"));
  const KubeColumn is_available = condition_column("Available", "Available");
  const KubeColumn version = text_column("Version", "spec.version");
  const KubeColumn template_version = text_column("Version", "spec.template.spec.version");
  const KubeColumn topology_version = text_column("Version", "spec.topology.version");
  const KubeColumn desired = count_column("Desired", "spec.replicas");
  const KubeColumn replicas = count_column("Replicas", "status.replicas");
  const KubeColumn current = count_column("Current", "status.replicas");
  const KubeColumn ready = count_column("Ready", "status.readyReplicas");
  const KubeColumn available = count_column("Available", "status.availableReplicas");
  const KubeColumn unavailable = count_column("Unavailable", "status.unavailableReplicas");
  const KubeColumn updated = count_column("Updated", "status.updatedReplicas");
  const KubeColumn up_to_date = count_column("Up-to-date", "status.upToDateReplicas");
  return {
      {"Node", node_columns()},
      {"Namespace", {text_column("Status", "status.phase"), age}},
      {"Deployment",
       {computed_column("Ready", deployment_ready_cell), text_column("Up-to-date", "status.updatedReplicas", "0"),
        text_column("Available", "status.availableReplicas", "0"), age}},
      {"ReplicationController",
       {desired, text_column("Current", "status.replicas", "0"), text_column("Ready", "status.readyReplicas", "0"),
        age}},
      {"Cluster v1beta1", {text_column("ClusterClass", "spec.topology.class"), phase, age, topology_version}},
      {"Cluster v1beta2",
       {text_column("ClusterClass", "spec.topology.classRef.name"), is_available,
        count_column("CP Desired", "status.controlPlane.desiredReplicas"),
        wide_column(count_column("CP Current", "status.controlPlane.replicas")),
        wide_column(count_column("CP Ready", "status.controlPlane.readyReplicas")),
        count_column("CP Available", "status.controlPlane.availableReplicas"),
        count_column("CP Up-to-date", "status.controlPlane.upToDateReplicas"),
        count_column("W Desired", "status.workers.desiredReplicas"),
        wide_column(count_column("W Current", "status.workers.replicas")),
        wide_column(count_column("W Ready", "status.workers.readyReplicas")),
        count_column("W Available", "status.workers.availableReplicas"),
        count_column("W Up-to-date", "status.workers.upToDateReplicas"), paused, phase, age, topology_version}},
      {pool + " v1beta1", {cluster, wide_column(desired), replicas, phase, age, template_version}},
      {pool + " v1beta2",
       {cluster, desired, current, ready, available, up_to_date, paused, phase, age, template_version}},
      {"Machine v1beta1",
       {cluster, text_column("NodeName", "status.nodeRef.name"), text_column("ProviderID", "spec.providerID"), phase,
        age, version}},
      {"Machine v1beta2",
       {cluster, text_column("Node Name", "status.nodeRef.name"),
        wide_column(text_column("Provider ID", "spec.providerID")),
        text_column("Failure domain", "status.failureDomain"), condition_column("Ready", "Ready"), is_available,
        condition_column("Up-to-date", "UpToDate"),
        wide_column(text_column("Internal-IP", "status.addresses[InternalIP].address")),
        wide_column(text_column("External-IP", "status.addresses[ExternalIP].address")),
        wide_column(text_column("OS-Image", "status.nodeInfo.osImage")), paused, phase, age, version}},
      {"MachineHealthCheck v1beta1",
       {cluster, count_column("ExpectedMachines", "status.expectedMachines"),
        text_column("MaxUnhealthy", "spec.maxUnhealthy"), count_column("CurrentHealthy", "status.currentHealthy"),
        age}},
      {"MachineHealthCheck v1beta2",
       {cluster, count_column("Replicas", "status.expectedMachines"), count_column("Healthy", "status.currentHealthy"),
        paused, age}},
      {"MachineDeployment v1beta1",
       {cluster, wide_column(desired), replicas, ready, updated, unavailable, phase, age, template_version}},
      {"MachineDeployment v1beta2",
       {cluster, is_available, desired, current, ready, available, up_to_date, paused, phase, age, template_version}},
      {"MachineSet v1beta1", {cluster, wide_column(desired), replicas, ready, available, age, template_version}},
      {"MachineSet v1beta2", {cluster, desired, current, ready, available, up_to_date, paused, age, template_version}},
      {"KubeadmControlPlane v1beta1",
       {labelled_cluster, text_column("Initialized", "status.initialized"),
        text_column("API Server Available", "status.ready"), wide_column(desired), replicas, ready, updated,
        unavailable, age, version}},
      {"KubeadmControlPlane v1beta2",
       {labelled_cluster, is_available, desired, current, ready, available, up_to_date, paused,
        text_column("Initialized", "status.initialization.controlPlaneInitialized"), age, version}},
      {"NodePool",
       {text_column("NodeClass", "spec.template.spec.nodeClassRef.name"),
        computed_column("Nodes", node_pool_nodes_cell), condition_column("Ready", "Ready"), age,
        wide_column(count_column("Weight", "spec.weight")), wide_column(text_column("CPU", "status.resources.cpu")),
        wide_column(text_column("Memory", "status.resources.memory"))}},
      {"NodeClaim",
       {text_column("Type", "metadata.labels[node.kubernetes.io/instance-type]"),
        text_column("Capacity", "metadata.labels[karpenter.sh/capacity-type]"),
        text_column("Zone", "metadata.labels[topology.kubernetes.io/zone]"), text_column("Node", "status.nodeName"),
        condition_column("Ready", "Ready"), age, wide_column(text_column("ImageID", "status.imageID")),
        wide_column(text_column("ID", "status.providerID")),
        wide_column(text_column("NodePool", "metadata.labels[karpenter.sh/nodepool]")),
        wide_column(text_column("NodeClass", "spec.nodeClassRef.name")),
        wide_column(condition_column("Drifted", "Drifted"))}},
      {"AWSMachinePool",
       {text_column("Ready", "status.ready"), replicas, count_column("MinSize", "spec.minSize"),
        count_column("MaxSize", "spec.maxSize"), text_column("LaunchTemplate ID", "status.launchTemplateID")}},
  };
}

}  // namespace

std::vector<KubeColumn> columns_of(const KubeResource& resource, std::string_view version) {
  if (resource.kind == "Event") return event_columns();
  static const auto known = known_columns();
  auto found = known.find(fmt::format("{} {}", resource.kind, version));
  if (found == known.end()) found = known.find(resource.kind);
  KubeColumns columns = found == known.end() ? KubeColumns{age_column()} : found->second;
  columns.insert(columns.begin(), text_column("Name", "metadata.name"));
  return columns;
}

}  // namespace poolbook
