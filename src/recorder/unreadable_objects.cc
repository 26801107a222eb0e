#include "recorder/unreadable_objects.h"

#include <fmt/core.h>

#include <utility>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/errors.h"
#include "model/gap_reasons.h"
#include "projections/placement.h"

namespace poolbook {
namespace {

// The cluster that the rules last knew the object in, and the one that it names now.
std::set<std::string> clusters_resting_on(const Version& version, const std::string& json, const State& state) {
  const ObjectId& id = version.id;
  // No rule reads an Event, and a cloud's gaps do not count in `covered`.
  if (id.kind == "Event" || is_cloud_source(id.source)) return {};
  if (id.source != management_source)
    return is_cluster_scoped(id.group, id.kind) || is_canary(id) ? std::set{id.source} : std::set<std::string>{};

  std::set<std::string> clusters{place(version, state).cluster.text()};
  if (id.group == "cluster.x-k8s.io") {
    const JsonDocument document{json};
    const Json label = document.root()["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"];
    const std::string name =
        id.kind == "Cluster" ? id.name : document.root()["spec"]["clusterName"].or_else(label).string();
    if (!name.empty()) clusters.insert(ClusterId{id.ns, name}.text());
  }
  clusters.erase("");
  return clusters;
}

}  // namespace

UnreadableObjects::UnreadableObjects(const std::string& text) {
  if (text.empty()) return;
  const JsonDocument document{text};
  for (const Json each : document.root()["objects"].items()) {
    Unreadable object{each["flaw"].string(), each["clusters"].strings<std::set<std::string>>()};
    add({each["source"].string(), each["group"].string(), each["kind"].string(), each["namespace"].string(),
         each["name"].string()},
        std::move(object));
  }
}

void UnreadableObjects::add(const ObjectId& id, Unreadable object) {
  for (const std::string& cluster : object.clusters) by_cluster_[cluster].insert(id);
  objects_.emplace(id, std::move(object));
}

std::set<std::string> UnreadableObjects::note(const Version& version, const std::string& json, const State& state) {
  Unreadable object{.flaw = version.flaw};
  if (!version.deleted && !version.flaw.empty()) object.clusters = clusters_resting_on(version, json, state);
  std::set<std::string> affected = object.clusters;
  if (const auto known = objects_.find(version.id); known != objects_.end()) {
    if (known->second == object) return {};
    for (const std::string& cluster : known->second.clusters) {
      affected.insert(cluster);
      if (by_cluster_[cluster].erase(version.id); by_cluster_[cluster].empty()) by_cluster_.erase(cluster);
    }
    objects_.erase(known);
  }
  if (!object.clusters.empty()) add(version.id, std::move(object));
  changed_ = changed_ || !affected.empty();
  return affected;
}

std::optional<std::string> UnreadableObjects::reason(const std::string& cluster) const {
  const auto found = by_cluster_.find(cluster);
  if (found == by_cluster_.end()) return std::nullopt;
  const ObjectId& id = *found->second.begin();
  return printable(fmt::format("{}{} {}: {}", unreadable_reason_prefix, id.kind, id.name, objects_.at(id).flaw));
}

bool UnreadableObjects::is_reason(std::string_view text) { return text.starts_with(unreadable_reason_prefix); }

std::optional<std::string> UnreadableObjects::take_text_if_changed() {
  if (!std::exchange(changed_, false)) return std::nullopt;
  if (objects_.empty()) return "";
  return json_object([&](JsonWriter& json) {
    json.objects("objects", objects_, [&](const auto& entry) {
      const auto& [id, object] = entry;
      json.member("source", id.source).member("group", id.group).member("kind", id.kind).member("namespace", id.ns);
      json.member("name", id.name).member("flaw", object.flaw).member("clusters", object.clusters);
    });
  });
}

}  // namespace poolbook
