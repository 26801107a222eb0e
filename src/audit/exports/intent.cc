#include "audit/exports/intent.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "codec/edits.h"
#include "codec/json.h"
#include "codec/objects.h"
#include "model/identity.h"
#include "model/placeholder.h"

namespace poolbook {
namespace {

constexpr std::string_view replicas_field = "/spec/replicas";
constexpr std::string_view paused_field = "/metadata/annotations/cluster.x-k8s.io~1paused";
// GKE's control plane had a name of its own for it.
constexpr std::array<std::string_view, 3> version_fields{"/spec/template/spec/version", "/spec/version",
                                                         "/spec/controlPlaneVersion"};
constexpr std::array<std::string_view, 4> governing_annotations{
    paused_field, "/metadata/annotations/cluster.x-k8s.io~1replicas-managed-by",
    "/metadata/annotations/cluster.x-k8s.io~1cluster-api-autoscaler-node-group-min-size",
    "/metadata/annotations/cluster.x-k8s.io~1cluster-api-autoscaler-node-group-max-size"};
// An object that is older than this when it is first seen was not seen being made.
constexpr std::chrono::minutes longest_creation_lag{1};

bool is_version_field(std::string_view field) { return std::ranges::count(version_fields, field) != 0; }
bool is_size_or_version(std::string_view field) { return field == replicas_field || is_version_field(field); }

bool is_filled_in_by_controllers(std::string_view field, Json object) {
  if (field == "/spec/providerID" || field == "/spec/providerIDList") return true;
  if (field.ends_with("Ref/apiVersion") || field.ends_with("Ref/namespace")) return true;
  return field == "/spec/template/spec/bootstrap/dataSecretName" &&
         object["spec"]["template"]["spec"]["bootstrap"]["configRef"];
}

bool is_registered(std::string_view field, Governed role, Json object) {
  if (role == Governed::deployment || role == Governed::control_plane) return is_size_or_version(field);
  if (is_within(field, "/spec")) return !is_filled_in_by_controllers(field, object);
  return std::ranges::count(governing_annotations, field) != 0;
}

std::string name_of_field(std::string_view field) {
  if (field == replicas_field) return "replicas";
  if (field == paused_field) return "paused";
  if (is_version_field(field)) return "version";
  std::string name{field.substr(1)};
  std::ranges::replace(name, '/', '.');
  return boost::replace_all_copy(boost::replace_all_copy(name, "~1", "/"), "~0", "~");
}

// A text is shown without its quotes, and what is absent as nothing.
std::string shown_value(const Intent& intent, std::string_view field) {
  const auto found = intent.fields.find(field);
  if (field == paused_field) return found != intent.fields.end() ? "yes" : "no";
  if (found == intent.fields.end()) return "";
  const JsonDocument value{found->second};
  return value.root().text().empty() ? found->second : value.root().string();
}

std::string size_and_version(const Intent& intent) {
  std::string text;
  for (const auto& [field, value] : intent.fields) {
    if (is_size_or_version(field))
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name_of_field(field), shown_value(intent, field));
  }
  return text;
}

IntentChange appearance_of(const Intent& intent) {
  const Timestamp looked_at = intent.envelope.found_after.value_or(intent.envelope.occurred_at);
  const bool is_old = intent.created_at && *intent.created_at + longest_creation_lag < looked_at;
  return {.kind = is_old ? IntentChange::Kind::first_seen : IntentChange::Kind::created,
          .name = is_old ? "first seen" : "created",
          .after = size_and_version(intent)};
}

void add_field_changes(const Intent& before, const Intent& after, std::vector<IntentChange>& changes) {
  Fields either = after.fields;
  either.insert(before.fields.begin(), before.fields.end());
  for (const auto& [field, value] : either) {
    const bool is_in_both = before.fields.contains(field) && after.fields.contains(field);
    if (is_in_both && before.fields.at(field) == value) continue;
    const bool is_same_spec = before.generation && before.generation == after.generation && is_within(field, "/spec");
    if (is_same_spec && !are_redacted_alike(shown_value(before, field), shown_value(after, field))) continue;
    // A new API version moves fields, which is nobody's change.
    const bool may_have_moved = is_within(field, "/spec") && !is_size_or_version(field);
    if (!is_in_both && may_have_moved && before.api_version != after.api_version) continue;
    changes.push_back({.field = field,
                       .name = name_of_field(field),
                       .before = shown_value(before, field),
                       .after = shown_value(after, field)});
  }
}

}  // namespace

Governed governed_as(std::string_view group, std::string_view kind) {
  if (group == "cluster.x-k8s.io" && kind == machine_pool_kind) return Governed::pool;
  if (group == "cluster.x-k8s.io" && kind == "MachineDeployment") return Governed::deployment;
  if (group == "infrastructure.cluster.x-k8s.io" && kind.ends_with("Pool")) return Governed::infrastructure;
  return group.ends_with(".cluster.x-k8s.io") && kind.ends_with("ControlPlane") ? Governed::control_plane
                                                                                : Governed::nothing;
}

Intent read_intent(const Event& version) {
  const JsonDocument document{*version.data};
  const Json object = document.root();
  const Json metadata = object["metadata"];
  const ObjectId id = decode_object(object, version.envelope.source, false).id;
  Intent intent{.envelope = version.envelope,
                .id = id,
                .role = governed_as(id.group, id.kind),
                .uid = metadata["uid"].string(),
                .api_version = object["apiVersion"].string(),
                .generation = metadata["generation"].integer(),
                .created_at = metadata["creationTimestamp"].time(),
                .is_deleting = bool{metadata["deletionTimestamp"]},
                .fields = fields_of(object)};
  std::erase_if(intent.fields, [&](const auto& field) {
    return field.second == "null" || !is_registered(field.first, intent.role, object);
  });
  for (const auto& [key, value] : metadata["annotations"].members()) intent.annotations.emplace(key, value.text());
  return intent;
}

std::vector<IntentChange> changes_between(const Intent* before, const Intent& after) {
  using enum IntentChange::Kind;
  std::vector<IntentChange> changes;
  if (before != nullptr && !before->is_same_life(after)) {
    if (after.is_gone()) return {};  // The end of an earlier life, told late.
    if (!before->is_deleting)
      changes.push_back({.kind = replaced, .name = "deleted", .before = size_and_version(*before)});
    before = nullptr;
  }
  if (before != nullptr) {
    add_field_changes(*before, after, changes);
  } else if (!after.is_gone()) {
    changes.push_back(appearance_of(after));
  }
  // The change is the request, and not the removal of the last finalizer.
  if ((after.is_deleting || after.is_gone()) && (before == nullptr || !before->is_deleting))
    changes.push_back({.kind = deleted, .name = "deleted", .before = size_and_version(after)});
  return changes;
}

}  // namespace poolbook
