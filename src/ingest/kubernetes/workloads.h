#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ingest/kubernetes/source.h"

namespace poolbook::kube {

using ProfileReader = std::function<Profile()>;

// A kubeconfig that the operator gave in place of a cluster's Secret.
struct GivenKubeconfig {
  ProfileReader read;
  std::string server;
};

// The watches of all workload clusters.
class Workloads {
 public:
  Workloads(const Context& context, std::shared_ptr<ClusterAccess> management,
            std::map<QualifiedName, GivenKubeconfig> given)
      : context_(context), management_(std::move(management)), given_(std::move(given)) {}

  // Watches exactly these clusters, each named with its uid.
  void watch(const std::map<QualifiedName, std::string>& clusters);

 private:
  struct Running {
    std::string uid;
    std::vector<Task> watches;
  };
  [[nodiscard]] Running start(const QualifiedName& cluster, const std::string& uid) const;

  const Context& context_;
  std::shared_ptr<ClusterAccess> management_;
  std::map<QualifiedName, GivenKubeconfig> given_;
  std::map<QualifiedName, Running> running_;
};

}  // namespace poolbook::kube
