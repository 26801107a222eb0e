#include "query/objects_at.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "codec/json_writer.h"
#include "model/errors.h"
#include "model/gap_reasons.h"
#include "store/index/event_index.h"
#include "store/index/history_index.h"

namespace poolbook {
namespace {

Data namespace_object(const std::string& name) {
  return std::make_shared<const std::string>(json_object([&](JsonWriter& json) {
    json.member("apiVersion", "v1").member("kind", "Namespace");
    json.object("metadata", [&] { json.member("name", name); });
    json.object("status", [&] { json.member("phase", "Active"); });
  }));
}

}  // namespace

ObjectsAt::ObjectsAt(ReadSnapshot snapshot, std::string source, Moment moment, Visibility visible)
    : snapshot_(std::move(snapshot)), source_(std::move(source)), moment_(moment), visible_(std::move(visible)) {}

std::vector<KubeResource> ObjectsAt::resources() const {
  std::set<KubeResource> all;
  for (const KubeResource& resource : standing_resources(source_)) all.insert(resource);
  for (const auto& [group, kind] : recorded_kinds(snapshot_, source_, visible_)) all.insert({group, kind});
  return {all.begin(), all.end()};
}

std::vector<QualifiedName> ObjectsAt::names(const KubeResource& resource, const std::optional<std::string>& ns) const {
  if (resource.is_core("Namespace")) return namespaces();
  const std::string scope = presence_scope({.source = source_, .group = resource.group, .kind = resource.kind});
  State state;
  load_scope(snapshot_, scope, moment_.seq, state, [&](std::size_t /*table*/, std::string_view key) {
    const std::string own = QualifiedName::from_text(key).ns;
    return visible_.includes(own) && (!ns || own == *ns);
  });
  std::vector<QualifiedName> names;
  for (const auto& [key, presence] : state.scope(scope).all<Presence>())
    names.push_back({presence.id.ns, presence.id.name});
  return names;
}

std::vector<QualifiedName> ObjectsAt::namespaces() const {
  std::set<QualifiedName> found;
  if (visible_.includes("default")) found.insert({"", "default"});
  for (const KubeResource& resource : resources()) {
    if (!resource.is_namespaced()) continue;
    for (const QualifiedName& name : names(resource)) found.insert({"", name.ns});
  }
  return {found.begin(), found.end()};
}

Data ObjectsAt::find(const KubeResource& resource, const QualifiedName& name) const {
  if (resource.is_core("Namespace"))
    return std::ranges::binary_search(namespaces(), name) ? namespace_object(name.name) : nullptr;
  if (!visible_.includes(name.ns)) return nullptr;
  return object_at(snapshot_, {source_, resource.group, resource.kind, name.ns, name.name}, moment_.seq);
}

Data ObjectsAt::listed(const KubeResource& resource, const QualifiedName& name) const {
  Data data = resource.is_core("Namespace") ? namespace_object(name.name) : find(resource, name);
  if (!data) throw StoreError("the index of versions is damaged, so run 'poolbook rebuild'");
  return data;
}

std::optional<std::string> ObjectsAt::coverage_warning(const std::optional<std::string>& ns) const {
  std::optional<std::string> general = source_warning();
  const std::set<std::string> left_out = namespaces_left_out(ns);
  if (left_out.empty()) return general;
  return fmt::format("these namespaces were no longer being watched, so their objects are as last seen: {}{}",
                     fmt::join(left_out, ", "), general ? "; and " + *general : "");
}

std::set<std::string> ObjectsAt::namespaces_left_out(const std::optional<std::string>& ns) const {
  std::set<std::string> left_out;
  if (source_ != management_source) return left_out;
  for (const ClusterId& cluster : recorded_clusters(snapshot_, {visible_, ns})) {
    if (left_out.contains(cluster.ns)) continue;
    const std::optional<Coverage> coverage = coverage_after(snapshot_, cluster, moment_.seq);
    if (coverage && coverage->reason == namespace_left_out_reason) left_out.insert(cluster.ns);
  }
  return left_out;
}

// It does not name the moment, which moves between the requests of one command: kubectl prints each text once.
std::optional<std::string> ObjectsAt::source_warning() const {
  const std::string cluster = source_ == management_source ? "the management cluster" : "the cluster " + source_;
  const std::optional<Coverage> coverage = coverage_after(snapshot_, SourceId::from_text(source_), moment_.seq);
  if (!coverage || !coverage->ever_covered)
    return fmt::format("{} had not yet been recorded at this moment, so objects may be missing", cluster);
  const Timestamp clock = snapshot_.head().clock;
  if (!was_covered(snapshot_, SourceId::from_text(source_), std::min(moment_.time, clock))) {
    const std::string since = coverage->covered ? "" : ", from before " + format_time(coverage->since);
    return fmt::format("{} was not being watched at this moment: this is its last known state{}", cluster, since);
  }
  if (moment_.time <= clock) return std::nullopt;
  return fmt::format("the log ends at {}, before this moment: this is the last known state", format_time(clock));
}

}  // namespace poolbook
