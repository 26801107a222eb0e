#include "ingest/kubernetes/watcher.h"

#include "ingest/kubernetes/management.h"
#include "net/kube/tls.h"

namespace poolbook {
namespace {

constexpr std::chrono::seconds wait_for_first_contact{5};

// Finds now what would otherwise only show as a cluster that is never reached.
kube::Profile checked(kube::Profile profile) {
  const kube::TlsContext usable = kube::make_tls_context(kube::with_files_read(profile));
  return profile;
}

// Credentials are read again as they rotate, but a later `kubectl config use-context` must not change the cluster.
kube::GivenKubeconfig pinned(const std::string& location, const std::string& context) {
  const kube::Profile first = checked(kube::read_kubeconfig(location, context));
  return {.read = [location, context = first.context] { return kube::read_kubeconfig(location, context); },
          .server = first.endpoint.server.authority() + first.endpoint.server.path_prefix};
}

kube::Management::Settings settings_of(const WatchOptions& options) {
  kube::Management::Settings settings{.profile = management_profile(options),
                                      .namespaces = options.namespaces,
                                      .moved = options.management_moved,
                                      .discovery_interval = options.discovery_interval};
  for (const auto& [cluster, file] : options.workload_kubeconfigs)
    settings.workloads.emplace(cluster, pinned(file, ""));
  return settings;
}

}  // namespace

kube::ProfileReader management_profile(const WatchOptions& options) {
  if (!options.in_cluster) return pinned(options.kubeconfig, options.context).read;
  return [profile = checked(kube::in_cluster_profile(options.service_account_dir))] { return profile; };
}

class Watcher::Running {
 public:
  Running(const WatchOptions& options, Sink& sink)
      : context_{.loop = loop_,
                 .sink = sink,
                 .watch_timeout = options.watch_timeout,
                 .canary_selector = options.canary_selector},
        management_(context_, settings_of(options)) {}
  ~Running() { loop_.stop(); }

  void start() {
    std::future<void> contact = management_.first_contact();
    loop_.start();
    if (contact.wait_for(wait_for_first_contact) == std::future_status::ready) contact.get();
  }

 private:
  kube::Loop loop_;
  kube::Context context_;
  kube::Management management_;
};

Watcher::Watcher(const WatchOptions& options, Sink& sink) {
  if (!options.names_a_cluster()) return;
  running_ = std::make_unique<Running>(options, sink);
  running_->start();
}

Watcher::~Watcher() = default;

}  // namespace poolbook
