#include "ingest/kubernetes/identity.h"

#include <fmt/core.h>

#include "codec/json.h"
#include "codec/json_writer.h"

namespace poolbook::kube {

std::optional<Identity> Identity::parse(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const JsonDocument document{text};
  const Json json = document.root();
  Identity identity{
      .uid = json["uid"].string(), .server = json["server"].string(), .epoch = json["epoch"].integer().value_or(0)};
  for (const Json ns : json["namespaces"].items()) identity.namespaces.insert(ns.string());
  return identity;
}

std::string Identity::text() const {
  return json_object([&](JsonWriter& json) {
    json.member("uid", uid).member("server", server).member("epoch", epoch);
    json.member("namespaces", std::vector<std::string>{namespaces.begin(), namespaces.end()});
  });
}

Identity recognize(const std::optional<Identity>& known, Identity found, bool moved) {
  if (!known) return found;
  const bool by_uid = !known->uid.empty() && !found.uid.empty();
  const bool same = by_uid ? known->uid == found.uid : known->server == found.server;
  if (!same && !moved) {
    const auto describe = [&](const Identity& each) { return by_uid ? "kube-system " + each.uid : each.server; };
    throw OtherClusterError(
        fmt::format("this store records another management cluster ({}) than the one reached ({}): use another store, "
                    "or --management-moved if the fleet has moved",
                    describe(*known), describe(found)));
  }
  if (same && found.uid.empty()) found.uid = known->uid;
  found.epoch = known->epoch + (same && known->namespaces == found.namespaces ? 0 : 1);
  return found;
}

}  // namespace poolbook::kube
