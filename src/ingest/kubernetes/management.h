#pragma once

#include <future>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "ingest/kubernetes/discovery.h"
#include "ingest/kubernetes/identity.h"
#include "ingest/kubernetes/watch_targets.h"
#include "ingest/kubernetes/workloads.h"

namespace poolbook::kube {

// Keeps the watches of a management cluster in step with its CRDs, and those of workload clusters with its Clusters.
class Management {
 public:
  struct Settings {
    ProfileReader profile;
    std::map<QualifiedName, GivenKubeconfig> workloads;
    std::set<std::string> namespaces;  // Empty for all.
    bool moved = false;
    Duration discovery_interval{};
  };

  // Starts when the loop does. Stop the loop before destroying this.
  Management(const Context& context, Settings settings);

  // The result is ready once the cluster has been recognized or found unreachable, and at once for a store that knows
  // no cluster yet. It holds OtherClusterError for another cluster. Call this once.
  [[nodiscard]] std::future<void> first_contact() { return first_contact_.get_future(); }

 private:
  struct Watched {
    Resource resource;
    Task task;
  };

  Async<> run();
  Async<> survey(Client& client);
  Async<> check_identity(Connection& connection);
  void note_contact(const std::exception_ptr& refusal = nullptr);
  Async<> retire(GroupKind type, bool server_is_ready);
  void watch(const Resource& resource);
  void amend(std::vector<Item>& items);
  void watch_workloads();
  Async<> report_clusters_left_out();
  [[nodiscard]] bool is_left_out(const std::string& ns) const;
  [[nodiscard]] std::vector<Resource> in_each_namespace(const Resource& resource) const;

  const Context& context_;
  Settings settings_;
  std::shared_ptr<Source> source_;
  Workloads workloads_;
  std::optional<ClusterIdentity> identity_;
  WatchTargets targets_;
  std::map<std::string, Watched> watched_;  // By the resource's key.
  std::optional<Timestamp> surveyed_at_;
  Latch survey_due_;
  std::promise<void> first_contact_;
  bool contacted_ = false;
  Task task_;
};

}  // namespace poolbook::kube
