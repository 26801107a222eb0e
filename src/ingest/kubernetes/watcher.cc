#include "ingest/kubernetes/watcher.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <future>
#include <random>

#include "codec/inputs.h"
#include "ingest/kubernetes/discovery.h"
#include "ingest/kubernetes/identity.h"
#include "ingest/kubernetes/watch.h"
#include "ingest/kubernetes/watch_targets.h"
#include "ingest/kubernetes/workloads.h"
#include "model/gap_reasons.h"
#include "net/kube/tls.h"

namespace poolbook {
namespace kube {
namespace {

constexpr const char* identity_key = "kubernetes identity";
constexpr const char* targets_key = "kubernetes roster";
constexpr const char* discovery_watch = "discovery";  // Holds back coverage until it is known what there is to watch.

constexpr std::chrono::seconds wait_for_first_contact{5};
constexpr std::chrono::seconds identity_timeout{10};
constexpr std::chrono::milliseconds min_sync_interval{250};

// Finds unusable files and certificates now, which would otherwise only show as a cluster that is never reached.
Profile checked(Profile profile) {
  const TlsContext usable = make_tls_context(with_files_read(profile));
  return profile;
}

// Credentials are read again as they rotate, but a later `kubectl config use-context` must not change the cluster.
GivenKubeconfig pinned(const std::string& location, const std::string& context) {
  const Profile first = checked(read_kubeconfig(location, context));
  return {.read = [location, context = first.context] { return read_kubeconfig(location, context); },
          .server = first.endpoint.server.authority() + first.endpoint.server.path_prefix};
}

std::map<QualifiedName, GivenKubeconfig> given_kubeconfigs(const WatchOptions& options) {
  std::map<QualifiedName, GivenKubeconfig> given;
  for (const auto& [cluster, file] : options.workload_kubeconfigs) given.emplace(cluster, pinned(file, ""));
  return given;
}

Async<std::optional<std::string>> get_if_found(Client& client, std::string target) {
  try {
    std::string body = co_await client.get(std::move(target));
    co_return body;
  } catch (const RequestError& error) {
    if (error.status != not_found) throw;
  }
  co_return std::nullopt;
}

// A server that is still starting leaves CRDs out of discovery. One that will not say is taken to be ready.
Async<bool> is_ready(Client& client) {
  try {
    co_await client.get("/readyz");
  } catch (const RequestError& error) {
    if (error.status >= server_error) co_return false;
    if (error.status != forbidden && error.status != not_found) throw;
  }
  co_return true;
}

Async<Discovery> discover(Client& client, std::set<GroupKind> referred_to) {
  Discovery discovery{std::move(referred_to)};
  const std::string groups = co_await client.get("/apis");
  const std::vector<std::string> paths = discovery.paths_in(groups);
  for (const std::string& path : paths) {
    const std::optional<std::string> resources = co_await get_if_found(client, path);
    if (resources) discovery.add(*resources);
  }
  co_return discovery;
}

Async<ClusterIdentity> identify(Connection& connection) {
  const Endpoint& endpoint = connection.endpoint();
  const std::string authority = to_hex(bytes_of(digest_of_parts({endpoint.ca_pem}))).substr(0, 16);
  ClusterIdentity found{
      .server = fmt::format("{}{} with CA {}", endpoint.server.authority(), endpoint.server.path_prefix, authority)};
  try {
    co_await connection.request("/api/v1/namespaces/kube-system", identity_timeout);
    const std::string body = co_await connection.read_all();
    found.uid = printable(JsonDocument{body}.root()["metadata"]["uid"].text());
  } catch (const RequestError& error) {
    if (error.status != forbidden && error.status != not_found) throw;
  }
  co_return found;
}

}  // namespace

// Keeps the watches of a management cluster in step with its CRDs, and those of workload clusters with its Clusters.
class Management {
 public:
  Management(const WatchOptions& options, Sink& sink)
      : context_{.loop = loop_,
                 .sink = sink,
                 .watch_timeout = options.watch_timeout,
                 .canary_selector = options.canary_selector},
        options_(options),
        source_(make_source()),
        workloads_(context_, source_->access(), given_kubeconfigs(options)),
        identity_(ClusterIdentity::parse(sink.cursor(identity_key))),
        targets_(WatchTargets::parse(sink.cursor(targets_key))),
        sync_due_(loop_),
        task_(loop_.spawn(run())) {}
  ~Management() { loop_.stop(); }

  // Starts the loop. If the store knows a cluster, waits a few seconds for it to be recognized or found unreachable,
  // and throws OtherClusterError if another one answers.
  void start() {
    std::future<void> contact = first_contact_.get_future();
    if (!identity_) note_contact();
    loop_.start();
    if (contact.wait_for(wait_for_first_contact) == std::future_status::ready) contact.get();
  }

 private:
  struct Watched {
    Resource resource;
    Task task;
  };

  std::shared_ptr<Source> make_source();
  Async<> run();
  Async<> sync_watches(Client& client);
  Async<> check_identity(Connection& connection);
  void note_contact(const std::exception_ptr& refusal = nullptr);
  Async<> retire(GroupKind type, bool server_is_ready);
  void watch(const Resource& resource);
  void amend(std::vector<Item>& items);
  void watch_workloads();
  Async<> report_clusters_left_out();
  [[nodiscard]] bool is_left_out(const std::string& ns) const;
  [[nodiscard]] std::vector<Resource> in_each_namespace(const Resource& resource) const;

  Loop loop_;
  Context context_;
  WatchOptions options_;
  std::shared_ptr<Source> source_;
  Workloads workloads_;
  std::optional<ClusterIdentity> identity_;
  WatchTargets targets_;
  std::map<std::string, Watched> watched_;  // By the resource's key.
  std::optional<Timestamp> synced_at_;
  Latch sync_due_;
  std::promise<void> first_contact_;
  bool contacted_ = false;
  Task task_;
};

std::shared_ptr<Source> Management::make_source() {
  ClusterAccess::Provider provider = local_credentials(loop_, management_profile(options_));
  provider.verify = [this](Connection& connection) { return check_identity(connection); };
  provider.is_time_source = true;
  return std::make_shared<Source>(context_, std::string{management_source}, std::move(provider));
}

Async<> Management::run() {
  Client client{source_->access()};
  Backoff backoff{std::random_device{}()};
  source_->coverage().expect(discovery_watch);
  for (std::string last_reason;;) {
    sync_due_ = Latch{loop_, options_.discovery_interval};
    std::optional<Failure> failure;
    try {
      co_await sync_watches(client);
    } catch (const OtherClusterError&) {
      failure = current_failure();
      note_contact(std::current_exception());
    } catch (const std::exception&) {
      failure = current_failure();
      note_contact();
      watch_workloads();  // Those with a given kubeconfig do not need the management cluster.
    }
    if (!failure) {
      backoff.reset();
      last_reason.clear();
      co_await loop_.sleep(min_sync_interval);
      co_await sync_due_.wait();
      continue;
    }
    if (std::exchange(last_reason, failure->reason) != failure->reason) spdlog::warn("management: {}", last_reason);
    try {
      // Later on, the watches themselves know best whether anything is being missed.
      const WatchStatus behind{.reason = last_reason};
      if (!synced_at_) co_await source_->report(discovery_watch, behind);
    } catch (const std::exception& error) {
      spdlog::debug("management: the gap's reason is not logged yet: {}", error.what());
    }
    co_await loop_.sleep(backoff.next(failure->retry_after));
  }
}

Async<> Management::sync_watches(Client& client) {
  const Timestamp started = wall_time();
  const bool ready = co_await is_ready(client);
  const Discovery discovery = co_await discover(client, targets_.kinds);
  if (!synced_at_ && discovery.served().empty()) spdlog::warn("management: Cluster API is not installed, so far");

  const std::set<GroupKind> known = targets_.kinds;
  for (const GroupKind& type : known) {
    if (!discovery.served().contains(type)) co_await retire(type, ready);
  }
  watch(management_events());
  for (const auto& [type, resource] : discovery.served()) {
    targets_.kinds.insert(type);
    watch(resource);
  }
  watch_workloads();
  if (!synced_at_) co_await report_clusters_left_out();
  synced_at_ = started;
  const WatchStatus caught_up{.state = WatchStatus::State::caught_up};
  co_await source_->report(discovery_watch, caught_up);
}

// Every new connection is checked, since what answers at an address can change at any time.
Async<> Management::check_identity(Connection& connection) {
  ClusterIdentity found = co_await identify(connection);
  found.namespaces = options_.namespaces;
  const ClusterIdentity identity = recognize(identity_, std::move(found), options_.management_moved);
  if (identity != identity_) {
    std::vector<Item> items;
    items.emplace_back(Cursor{.key = identity_key, .value = identity.text()});
    co_await source_->store(std::move(items));
    identity_ = identity;
  }
  options_.management_moved = false;  // The flag allows one move only.
  source_->set_epoch(std::to_string(identity.epoch));
  note_contact();
}

void Management::note_contact(const std::exception_ptr& refusal) {
  if (std::exchange(contacted_, true)) return;
  if (refusal) return first_contact_.set_exception(refusal);
  first_contact_.set_value();
}

// The objects of a kind go with its CRD, seen or not. A cursor of any epoch shows that the log may hold some.
Async<> Management::retire(GroupKind type, bool server_is_ready) {
  const std::vector<Resource> resources = in_each_namespace({.type = type});
  for (const Resource& resource : resources) {
    const std::string cursor_key = source_->cursor_at(resource, "").key;
    if (!watched_.contains(resource.key()) && context_.sink.cursor(cursor_key).empty()) continue;
    if (!server_is_ready) throw RequestError("the API server is not ready");
    watched_.erase(resource.key());
    const WatchStatus behind{.reason = fmt::format("{} is no longer served", resource.key())};
    source_->coverage().forget(resource.key());
    co_await source_->report(discovery_watch, behind);
    std::vector<Item> items;
    items.emplace_back(source_->complete_list(resource, {}));
    amend(items);
    items.emplace_back(Cursor{.key = cursor_key});
    co_await source_->store(std::move(items));
  }
}

void Management::watch(const Resource& resource) {
  const WatchHooks hooks{.amend = [this](std::vector<Item>& items) { amend(items); },
                         .not_found = [this] { sync_due_.open(); }};
  for (const Resource& scoped : in_each_namespace(resource)) {
    Watched& watched = watched_[scoped.key()];
    if (watched.task && watched.resource == scoped) continue;
    watched = {.resource = scoped, .task = start_watch(source_, scoped, hooks, synced_at_)};
  }
}

// Compares with what is stored, not with what was last submitted, so that a failed submission loses nothing.
void Management::amend(std::vector<Item>& items) {
  const std::size_t kinds_before = targets_.kinds.size();
  targets_.apply(items);
  if (targets_.kinds.size() != kinds_before) sync_due_.open();
  const std::string stored = context_.sink.cursor(targets_key);
  std::string wanted = targets_.text();
  watch_workloads();
  if (wanted == stored) return;
  for (const auto& [cluster, uid] : WatchTargets::parse(stored).clusters) {
    if (!targets_.clusters.contains(cluster))
      items.emplace_back(source_lost(cluster.text(), "the Cluster was deleted"));
  }
  items.emplace_back(Cursor{.key = targets_key, .value = std::move(wanted)});
}

void Management::watch_workloads() {
  std::map<QualifiedName, std::string> clusters = targets_.clusters;
  std::erase_if(clusters, [&](const auto& cluster) { return is_left_out(cluster.first.ns); });
  workloads_.watch(clusters);
}

// The management cluster is covered without their namespaces, whose objects stay in the log as they were last seen.
Async<> Management::report_clusters_left_out() {
  std::vector<Item> items;
  for (const auto& [cluster, uid] : targets_.clusters) {
    if (is_left_out(cluster.ns))
      items.emplace_back(source_lost(cluster.text(), std::string{namespace_left_out_reason}));
  }
  co_await source_->store(std::move(items));
}

bool Management::is_left_out(const std::string& ns) const {
  return !options_.namespaces.empty() && !options_.namespaces.contains(ns);
}

std::vector<Resource> Management::in_each_namespace(const Resource& resource) const {
  if (options_.namespaces.empty()) return {resource};
  std::vector<Resource> resources;
  for (const std::string& ns : options_.namespaces) resources.emplace_back(resource).ns = ns;
  return resources;
}

}  // namespace kube

kube::ProfileReader management_profile(const WatchOptions& options) {
  if (!options.in_cluster) return kube::pinned(options.kubeconfig, options.context).read;
  return [profile = kube::checked(kube::in_cluster_profile(options.service_account_dir))] { return profile; };
}

Watcher::Watcher(const WatchOptions& options, Sink& sink) {
  if (!options.names_a_cluster()) return;
  management_ = std::make_unique<kube::Management>(options, sink);
  management_->start();
}

Watcher::~Watcher() = default;

}  // namespace poolbook
