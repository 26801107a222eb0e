#include "ingest/kubernetes/identity.h"

#include <fmt/core.h>

#include "codec/json.h"
#include "codec/json_writer.h"

namespace poolbook::kube {

std::optional<ClusterIdentity> ClusterIdentity::parse(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const JsonDocument document{text};
  const Json json = document.root();
  return ClusterIdentity{.uid = json["uid"].string(),
                         .server = json["server"].string(),
                         .namespaces = json["namespaces"].strings<std::set<std::string>>(),
                         .epoch = json["epoch"].integer().value_or(0)};
}

std::string ClusterIdentity::text() const {
  return json_object([&](JsonWriter& json) {
    json.member("uid", uid).member("server", server).member("epoch", epoch).member("namespaces", namespaces);
  });
}

ClusterIdentity recognize(const std::optional<ClusterIdentity>& known, ClusterIdentity found, bool moved,
                          bool is_management) {
  if (!known) return found;
  const bool by_uid = !known->uid.empty() && !found.uid.empty();
  const bool same = by_uid ? known->uid == found.uid : known->server == found.server;
  if (!same && !moved) {
    const auto describe = [&](const ClusterIdentity& each) { return by_uid ? "kube-system " + each.uid : each.server; };
    throw OtherClusterError(fmt::format(
        "this store records another {} ({}) than the one reached ({}): use another store, {}",
        is_management ? "management cluster" : "cluster", describe(*known), describe(found),
        is_management ? "or --management-moved if the fleet has moved"
                      : "--workload-kubeconfig to record both, or --management-moved if it replaces the other"));
  }
  if (same && found.uid.empty()) found.uid = known->uid;
  found.epoch = known->epoch + (same && known->namespaces == found.namespaces ? 0 : 1);
  return found;
}

}  // namespace poolbook::kube
