#include "ingest/kubernetes/workloads.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "ingest/kubernetes/watch.h"
#include "model/base64.h"
#include "net/fetch.h"

namespace poolbook::kube {
namespace {

// EKS's Secret holds a token that has at least five minutes left.
constexpr std::chrono::minutes reload_secret_after{4};
// A management cluster that hangs delays a workload cluster's reconnection by this much.
constexpr std::chrono::seconds secret_timeout{5};

Async<Credentials> read_secret(std::shared_ptr<ClusterAccess> management, QualifiedName cluster) {
  const std::string name = cluster.name + "-kubeconfig";
  const std::string target =
      fmt::format("/api/v1/namespaces/{}/secrets/{}", url_encoded(cluster.ns), url_encoded(name));
  Client client{std::move(management)};
  try {
    const std::string body = co_await client.get(target, secret_timeout);
    const std::optional<std::string> value = from_base64(JsonDocument{body}.root()["data"]["value"].text());
    if (!value || value->empty()) throw InputError("it has no key 'value'");
    Credentials credentials{.endpoint = read_untrusted_kubeconfig(*value),
                            .reload_at = wall_time() + reload_secret_after};
    co_return credentials;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("cannot use the Secret {}/{}: {}", cluster.ns, name, error.what()));
  }
}

// Canaries of an earlier run would otherwise pass for available for ever.
Async<> drop_canaries(std::shared_ptr<Source> source, Resource resource) {
  std::vector<Item> items;
  items.emplace_back(source->complete_list(resource, {}));
  items.emplace_back(Cursor{.key = source->cursor_at(resource, "").key});
  try {
    co_await source->store(std::move(items));
  } catch (const std::exception& error) {
    spdlog::warn("{}: could not drop its canaries: {}", source->name(), error.what());
  }
}

}  // namespace

void Workloads::watch(const std::map<QualifiedName, std::string>& clusters) {
  std::erase_if(running_, [&](const auto& running) {
    const auto wanted = clusters.find(running.first);
    return wanted == clusters.end() || wanted->second != running.second.uid;
  });
  for (const auto& [cluster, uid] : clusters) {
    if (!running_.contains(cluster)) running_.emplace(cluster, start(cluster, uid));
  }
}

Workloads::Running Workloads::start(const QualifiedName& cluster, const std::string& uid) const {
  ClusterAccess::Provider provider{
      .load = [management = management_, cluster] { return read_secret(management, cluster); },
      .reload_on_reconnect = true};
  std::string epoch = uid;
  if (const auto given = given_.find(cluster); given != given_.end()) {
    provider = local_credentials(context_.loop, given->second.read);
    epoch += '@' + given->second.server;  // The file may have been the wrong cluster's last time.
  }
  const auto source = std::make_shared<Source>(context_, cluster.text(), std::move(provider));
  source->set_epoch(std::move(epoch));
  Running running{.uid = uid};
  for (Resource& resource : workload_resources()) running.watches.push_back(start_watch(source, std::move(resource)));
  for (Resource& resource : canary_resources(context_.canary_selector)) {
    running.watches.push_back(context_.canary_selector.empty()
                                  ? context_.loop.spawn(drop_canaries(source, std::move(resource)))
                                  : start_watch(source, std::move(resource)));
  }
  return running;
}

}  // namespace poolbook::kube
