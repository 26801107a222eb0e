#include "ingest/kubernetes/roster.h"

#include "codec/inputs.h"
#include "codec/json_writer.h"
#include "model/identity.h"

namespace poolbook::kube {
namespace {

// v1beta1 refers by apiVersion, and v1beta2 by apiGroup.
void note_reference(Roster& roster, Json reference) {
  GroupKind type{
      .group = reference["apiGroup"] ? reference["apiGroup"].string() : group_of(reference["apiVersion"].text()),
      .kind = reference["kind"].string()};
  if (type.group.ends_with(cluster_api_group) && is_recorded_kind(type.group, type.kind))
    roster.kinds.insert(std::move(type));
}

void note_object(Roster& roster, const Input& input) {
  const auto* version = std::get_if<Version>(&input.change);
  if (version == nullptr || version->id.group != cluster_api_group) return;
  if (version->id.kind == machine_pool_kind) {
    note_reference(roster, JsonDocument{*input.event.data}.root()["spec"]["template"]["spec"]["infrastructureRef"]);
  }
  if (version->id.kind != "Cluster") return;
  const QualifiedName name{.ns = version->id.ns, .name = version->id.name};
  if (version->deleted) {
    roster.clusters.erase(name);
    return;
  }
  roster.clusters[name] = version->uid;
  const JsonDocument cluster{*input.event.data};
  note_reference(roster, cluster.root()["spec"]["infrastructureRef"]);
  note_reference(roster, cluster.root()["spec"]["controlPlaneRef"]);
}

void note_census(Roster& roster, const Census& census) {
  if (census.group != cluster_api_group || census.kind != "Cluster") return;
  std::erase_if(roster.clusters, [&](const auto& cluster) {
    return census.ns.value_or(cluster.first.ns) == cluster.first.ns && !census.names.contains(cluster.first);
  });
}

}  // namespace

void Roster::apply(const std::vector<Item>& items) {
  for (const Item& item : items) {
    if (const auto* input = std::get_if<Input>(&item)) note_object(*this, *input);
    if (const auto* census = std::get_if<Census>(&item)) note_census(*this, *census);
  }
}

Roster Roster::parse(const std::string& text) {
  Roster roster;
  if (text.empty()) return roster;
  const JsonDocument document{text};
  for (const auto& [name, uid] : document.root()["clusters"].members()) {
    roster.clusters.emplace(QualifiedName::parse(name), uid.text());
  }
  for (const Json type : document.root()["kinds"].items()) {
    roster.kinds.insert({.group = type["group"].string(), .kind = type["kind"].string()});
  }
  return roster;
}

std::string Roster::text() const {
  return json_object([&](JsonWriter& json) {
    json.object("clusters", [&] {
      for (const auto& [name, uid] : clusters) json.member(name.text(), uid);
    });
    json.array("kinds", [&] {
      for (const GroupKind& type : kinds)
        json.object([&] { json.member("group", type.group).member("kind", type.kind); });
    });
  });
}

}  // namespace poolbook::kube
