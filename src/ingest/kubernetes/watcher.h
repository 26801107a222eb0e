#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "model/submission.h"
#include "net/kube/kubeconfig.h"

namespace poolbook {
namespace kube {
class Management;
}

struct WatchOptions {
  std::string kubeconfig;  // A file, or a list as in KUBECONFIG. With only a `context`, kubectl's default.
  std::string context;
  bool in_cluster = false;
  std::string service_account_dir = "/var/run/secrets/kubernetes.io/serviceaccount";
  std::map<QualifiedName, std::string> workload_kubeconfigs;  // The file that replaces each Cluster's Secret.
  std::set<std::string> namespaces;                           // Empty for all.
  std::string canary_selector;                                // Empty for no canaries.
  bool management_moved = false;  // Accept another cluster than the store has recorded so far.
  std::chrono::seconds watch_timeout{60};
  std::chrono::seconds discovery_interval{10};

  [[nodiscard]] bool names_a_cluster() const { return in_cluster || !kubeconfig.empty() || !context.empty(); }
};

// Reads the management cluster's address and present credentials. Throws InputError for an unusable kubeconfig.
[[nodiscard]] std::function<kube::Profile()> management_profile(const WatchOptions& options);

// Records a management cluster and its workload clusters, on a thread of its own, until it is destroyed. It does
// nothing if the options name no cluster. One that cannot be reached is a gap in coverage, and is tried again.
class Watcher {
 public:
  // Throws InputError for an unusable kubeconfig, and if the store is of another management cluster: for that
  // answer it waits a few seconds. `sink` must outlive this, and may call `done` after this is gone.
  Watcher(const WatchOptions& options, Sink& sink);
  ~Watcher();

 private:
  std::unique_ptr<kube::Management> management_;
};

}  // namespace poolbook
