#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "ingest/kubernetes/cluster_watches.h"

namespace poolbook::kube {

using ProfileReader = std::function<Profile()>;

// A kubeconfig that the operator gave for a cluster, which then needs neither a Cluster nor a Secret.
struct GivenKubeconfig {
  ProfileReader read;
  std::string server;
};

// The watches of all workload clusters.
class Workloads {
 public:
  // Secrets are read through `management`, which may be null if `watch` is never given a Cluster.
  Workloads(const Context& context, std::shared_ptr<ClusterAccess> management,
            std::map<QualifiedName, GivenKubeconfig> given)
      : context_(context), management_(std::move(management)), given_(std::move(given)) {}

  // Watches exactly the clusters with a given kubeconfig and these Clusters, each named with its uid.
  void watch(std::map<QualifiedName, std::string> clusters);

 private:
  struct Running {
    std::string uid;  // Empty if no Cluster of its name has been seen.
    std::unique_ptr<ClusterWatches> watches;
  };
  [[nodiscard]] Running start(const QualifiedName& cluster, const std::string& uid) const;
  [[nodiscard]] std::string epoch_of(const QualifiedName& cluster, const std::string& uid) const;

  const Context& context_;
  std::shared_ptr<ClusterAccess> management_;
  std::map<QualifiedName, GivenKubeconfig> given_;
  std::map<QualifiedName, Running> running_;
};

}  // namespace poolbook::kube
