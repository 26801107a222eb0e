#include "ingest/kubernetes/resource.h"

#include <fmt/core.h>

#include "codec/inputs.h"
#include "net/fetch.h"

namespace poolbook::kube {
namespace {

std::string target_of(const Resource& resource, std::string query) {
  if (!resource.field_selector.empty()) query += "&fieldSelector=" + url_encoded(resource.field_selector);
  if (!resource.label_selector.empty()) query += "&labelSelector=" + url_encoded(resource.label_selector);
  return fmt::format("/{}/{}/{}{}?{}", resource.type.group.empty() ? "api" : "apis", resource.api_version(),
                     resource.ns.empty() ? "" : "namespaces/" + url_encoded(resource.ns) + '/',
                     url_encoded(resource.plural), query);
}

bool is_about_cluster_api(Json event) {
  const Json subject = event["involvedObject"];
  const std::string group = api_group_of(subject["apiVersion"].text());
  return group.ends_with(cluster_api_group) && is_recorded_kind(group, subject["kind"].text());
}

bool is_about_node_or_karpenter(Json event) {
  const Json subject = event["involvedObject"];
  const std::string_view kind = subject["kind"].text();
  return kind == "Node" || is_karpenter_kind(api_group_of(subject["apiVersion"].text()), kind);
}

}  // namespace

std::string Resource::key() const {
  return fmt::format("{}{}{}", type.kind, type.group.empty() ? "" : '.' + type.group, ns.empty() ? "" : '/' + ns);
}

std::string Resource::api_version() const { return type.group.empty() ? version : type.group + '/' + version; }

std::string Resource::target(const ListPage& page) const {
  const std::string token = page.token.empty() ? "" : "&continue=" + url_encoded(page.token);
  return target_of(*this, fmt::format("limit={}{}", page.limit, token));
}

std::string Resource::target(const Follow& follow) const {
  return target_of(*this, fmt::format("watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds={}",
                                      url_encoded(follow.from), follow.timeout.count()));
}

Resource cluster_nodes() { return {.type = {.kind = "Node"}, .version = "v1", .plural = "nodes"}; }

std::set<GroupKind> karpenter_kinds() {
  return {{std::string{karpenter_group}, "NodeClaim"}, {std::string{karpenter_group}, "NodePool"}};
}

Resource cluster_events(bool has_karpenter) {
  // A selector cannot ask for one of several kinds, so it leaves out those that have most of a cluster's Events.
  constexpr const char* without_workloads =
      "involvedObject.kind!=Pod,involvedObject.kind!=ReplicaSet,involvedObject.kind!=Deployment,"
      "involvedObject.kind!=StatefulSet,involvedObject.kind!=DaemonSet,involvedObject.kind!=Job,"
      "involvedObject.kind!=CronJob,involvedObject.kind!=HorizontalPodAutoscaler,"
      "involvedObject.kind!=PersistentVolumeClaim,involvedObject.kind!=Service";
  return {.type = {.kind = "Event"},
          .version = "v1",
          .plural = "events",
          .field_selector = has_karpenter ? without_workloads : "involvedObject.kind=Node",
          .keeps = has_karpenter ? is_about_node_or_karpenter : nullptr,
          .optional = true,
          .skips_ahead = true};
}

std::vector<Resource> canary_resources(const std::string& selector) {
  const auto canaries = [&](GroupKind type, std::string plural) -> Resource {
    return {.type = std::move(type),
            .version = "v1",
            .plural = std::move(plural),
            .label_selector = selector,
            .optional = true};
  };
  return {canaries({.kind = "ReplicationController"}, "replicationcontrollers"),
          canaries({.group = "apps", .kind = "Deployment"}, "deployments")};
}

Resource management_events() {
  return {.type = {.kind = "Event"},
          .version = "v1",
          .plural = "events",
          .keeps = is_about_cluster_api,
          .optional = true,
          .skips_ahead = true};
}

}  // namespace poolbook::kube
