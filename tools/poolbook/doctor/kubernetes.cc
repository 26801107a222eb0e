#include <fmt/core.h>

#include "codec/inputs.h"
#include "doctor/examinations.h"
#include "doctor/lease.h"
#include "doctor/workload_clusters.h"
#include "ingest/kubernetes/discovery.h"
#include "ingest/kubernetes/identity.h"
#include "ingest/kubernetes/watch_targets.h"
#include "model/identity.h"
#include "net/kube/request_error.h"

namespace poolbook {
namespace {

constexpr int doctor_page_size = 100;

const std::string management_area{management_source};

// Nothing for a store that cannot be read, which has a check of its own.
std::optional<kube::ClusterIdentity> recorded_identity(const std::string& data) try {
  return kube::ClusterIdentity::parse(Store{data, Store::Mode::read}.read().cursor("kubernetes identity"));
} catch (const std::exception&) {
  return std::nullopt;
}

void examine_identity(const Setup& setup, const WatchOptions& options, ClusterVisit& visit, Checkup& checkup) {
  kube::ClusterIdentity found;
  visit.attempt({.verb = "get",
                 .resource = "namespaces",
                 .name = "kube-system",
                 .without = "the cluster will be known only by its address and certificate authority"},
                [&] {
                  const JsonDocument ns{visit.client().get("/api/v1/namespaces/kube-system")};
                  found.uid = printable(ns.root()["metadata"]["uid"].text());
                });
  const std::optional<kube::ClusterIdentity> known = recorded_identity(setup.flags.data);
  if (found.uid.empty() || !known || known->uid.empty()) return;
  checkup.attempt(management_area, "identity", [&] {
    (void)kube::recognize(known, found, options.management_moved);
    if (known->uid != found.uid) return Diagnosis::warning("the store will go on with another cluster than so far");
    return Diagnosis::ok("it is the cluster that the store records");
  });
}

void examine_reviews(ClusterVisit& visit) {
  visit.attempt({.verb = "create", .resource = "tokenreviews.authentication.k8s.io"}, [&] {
    (void)visit.client().ask("POST", "/apis/authentication.k8s.io/v1/tokenreviews",
                             R"({"spec":{"token":"poolbook-doctor"}})");
  });
  visit.attempt({.verb = "create", .resource = "subjectaccessreviews.authorization.k8s.io"}, [&] {
    (void)visit.client().ask("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews",
                             R"({"spec":{"user":"poolbook-doctor","resourceAttributes":{"group":"poolbook"}}})");
  });
}

// Each that the watcher would follow, in each of its namespaces.
std::vector<kube::Resource> discover_resources(kube::BlockingClient& client, const WatchOptions& options,
                                               const std::set<kube::GroupKind>& referred_to) {
  kube::Discovery discovery{referred_to};
  for (const std::string& path : discovery.paths_in(client.get("/apis"))) discovery.add(client.get(path));
  std::vector<kube::Resource> resources;
  for (const std::string& ns : options.namespaces.empty() ? std::set<std::string>{""} : options.namespaces) {
    for (const auto& [type, resource] : discovery.served()) resources.emplace_back(resource).ns = ns;
    resources.emplace_back(kube::management_events()).ns = ns;
  }
  return resources;
}

// What the Clusters and MachinePools say there is to watch.
struct Inventory {
  kube::WatchTargets targets;
  ListedClusters clusters;
  bool has_cluster_api = false;
  bool has_all_clusters = true;

  void take(const kube::Resource& resource, kube::BlockingClient& client) try {
    const bool is_of_clusters = resource.type.kind == "Cluster";
    if (resource.type.group != kube::cluster_api_group || (!is_of_clusters && resource.type.kind != machine_pool_kind))
      return;
    has_cluster_api = has_cluster_api || is_of_clusters;
    kube::ListPage page{.limit = doctor_page_size};
    do {
      const JsonDocument list{client.get(resource.target(page))};
      for (const Json object : list.root()["items"].items()) take(object);
      page.token = list.root()["metadata"]["continue"].string();
    } while (!page.token.empty());
  } catch (const kube::RequestError& error) {
    if (error.status != kube::forbidden) throw;  // That has a check of its own.
    has_all_clusters = has_all_clusters && resource.type.kind != "Cluster";
  }

  void take(Json object) {
    const std::optional<Input> input =
        make_input({.type = EventType::object_added, .source = management_area}, object.dump(), Arrival::listed);
    if (!input) return;
    targets.apply({*input});
    const auto& version = std::get<Version>(input->change);
    const auto* facts = std::get_if<Cluster>(&version.facts);
    if (version.id.kind == "Cluster")
      clusters[{version.id.ns, version.id.name}] = facts != nullptr ? *facts : Cluster{};
  }
};

// Returns the Clusters, unless they could not be listed.
std::optional<ListedClusters> examine_resources(const WatchOptions& options, ClusterVisit& visit, Checkup& checkup) {
  Inventory inventory;
  std::vector<kube::Resource> resources;
  const bool is_known = checkup.attempt(management_area, "Cluster API", [&] {
    for (const kube::Resource& each : discover_resources(visit.client(), options, {}))
      inventory.take(each, visit.client());
    resources = discover_resources(visit.client(), options, inventory.targets.kinds);
    if (!inventory.has_cluster_api)
      return Diagnosis::failed("it is not installed there",
                               "Name the management cluster, by --kubeconfig or --context");
    if (!inventory.has_all_clusters) return Diagnosis::warning("Clusters that may not be listed are not tried");
    return Diagnosis::ok(fmt::format("Clusters found: {}", inventory.clusters.size()));
  });
  for (const kube::Resource& resource : resources) visit.attempt_list_and_watch(resource);
  if (!is_known || (!inventory.has_all_clusters && inventory.clusters.empty())) return std::nullopt;
  return std::move(inventory.clusters);
}

}  // namespace

void examine_kubernetes(const Setup& setup, Checkup& checkup) try {
  const WatchOptions options = setup.flags.watch_options();
  const bool reviews_tokens = setup.command.is_on("--kubernetes-auth");
  if (setup.is_reader() && !reviews_tokens) return;
  if (!options.names_a_cluster()) {
    return checkup.add(management_area, "connection",
                       Diagnosis::warning("no cluster is named, so only what is sent will be recorded",
                                          "To watch one, give --kubeconfig or --in-cluster"));
  }
  std::optional<ClusterVisit> visit;
  const bool is_reached = checkup.attempt(management_area, "connection", [&] {
    const auto credentials = kube::load_credentials(management_profile(options)(), {});
    return visit.emplace(management_area, credentials.endpoint, checkup).connect();
  });
  if (is_reached && reviews_tokens) examine_reviews(*visit);
  if (setup.is_reader()) return;
  if (!is_reached) return examine_workload_clusters(options, std::nullopt, nullptr, checkup);
  examine_identity(setup, options, *visit, checkup);
  if (setup.replicating && setup.replicating->lease) examine_lease(setup.replicating->lease->name, *visit);
  examine_workload_clusters(options, examine_resources(options, *visit, checkup), &*visit, checkup);
} catch (const UsageError& mistake) {
  checkup.add(management_area, "flags", Diagnosis::failed(mistake.what()));
}

}  // namespace poolbook
