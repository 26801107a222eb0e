#include "ingest/kubernetes/watcher.h"

#include <fmt/core.h>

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

kube::ProfileReader management_profile(const WatchOptions& options) {
  if (!options.in_cluster) return pinned(options.kubeconfig, options.context).read;
  if (!options.kubeconfig.empty() || !options.context.empty()) {
    throw InputError("--in-cluster excludes --kubeconfig and --context");
  }
  return [profile = checked(kube::in_cluster_profile(options.service_account_dir))] { return profile; };
}

kube::Management::Settings settings_of(const WatchOptions& options) {
  kube::Management::Settings settings{.profile = management_profile(options),
                                      .namespaces = {options.namespaces.begin(), options.namespaces.end()},
                                      .moved = options.management_moved,
                                      .discovery_interval = options.discovery_interval};
  for (const std::string& ns : settings.namespaces) {
    if (ns.empty() || ns.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
      throw InputError(fmt::format("--namespace: '{}' is not the name of a namespace", ns));
    }
  }
  for (const std::string& given : options.workload_kubeconfigs) {
    const std::size_t equals = given.find('=');
    if (equals == std::string::npos || equals + 1 == given.size()) {
      throw InputError(fmt::format("--workload-kubeconfig: '{}' is not of the form namespace/name=file", given));
    }
    const QualifiedName cluster = QualifiedName::parse(given.substr(0, equals));
    if (!settings.namespaces.empty() && !settings.namespaces.contains(cluster.ns)) {
      throw InputError(fmt::format("--workload-kubeconfig: {} is in none of the watched namespaces", cluster.text()));
    }
    if (!settings.workloads.emplace(cluster, pinned(given.substr(equals + 1), "")).second) {
      throw InputError(fmt::format("--workload-kubeconfig: {} is given twice", cluster.text()));
    }
  }
  return settings;
}

}  // namespace

class Watcher::Running {
 public:
  Running(const WatchOptions& options, Sink& sink)
      : context_{.loop = loop_,
                 .sink = sink,
                 .watch_timeout = std::chrono::ceil<std::chrono::seconds>(options.watch_timeout)},
        management_(context_, settings_of(options)) {}
  ~Running() { loop_.stop(); }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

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
  if (options.names_a_cluster()) {
    running_ = std::make_unique<Running>(options, sink);
    running_->start();
  } else if (!options.workload_kubeconfigs.empty() || !options.namespaces.empty() || options.management_moved) {
    throw InputError("--workload-kubeconfig, --namespace and --management-moved need --kubeconfig or --in-cluster");
  }
}

Watcher::~Watcher() = default;

}  // namespace poolbook
