#include "audit/exports/intent.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "audit/exports/defaults.h"
#include "codec/edits.h"
#include "codec/fields.h"
#include "codec/json.h"
#include "codec/objects.h"
#include "model/identity.h"
#include "model/placeholder.h"

namespace poolbook {
namespace {

constexpr std::string_view replicas_field = "/spec/replicas";
constexpr std::string_view paused_field = "/metadata/annotations/cluster.x-k8s.io~1paused";
constexpr std::string_view spec_paused_field = "/spec/paused";
// GKE's control plane had a name of its own for it.
constexpr std::array<std::string_view, 3> version_fields{"/spec/template/spec/version", "/spec/version",
                                                         "/spec/controlPlaneVersion"};
constexpr std::array<std::string_view, 4> governing_annotations{
    paused_field, "/metadata/annotations/cluster.x-k8s.io~1replicas-managed-by",
    "/metadata/annotations/cluster.x-k8s.io~1cluster-api-autoscaler-node-group-min-size",
    "/metadata/annotations/cluster.x-k8s.io~1cluster-api-autoscaler-node-group-max-size"};
// The first release did not register these.
constexpr std::array<std::string_view, 4> steering_annotation_prefixes{
    "/metadata/annotations/machineset.cluster.x-k8s.io~1skip-",
    "/metadata/annotations/controlplane.cluster.x-k8s.io~1skip-",
    "/metadata/annotations/capacity.cluster-autoscaler.kubernetes.io~1",
    "/metadata/annotations/cluster.x-k8s.io~1autoscaling-options-"};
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

bool is_registered(std::string_view field, const Intent& intent, Json object) {
  const bool is_first = intent.rules == RegisterRules::first_release;
  if (is_first && (intent.role == Governed::deployment || intent.role == Governed::control_plane))
    return is_size_or_version(field);
  if (intent.role == Governed::cluster)
    return field == paused_field || field == spec_paused_field || is_within(field, "/spec/topology");
  if (is_within(field, "/spec")) return !is_filled_in_by_controllers(field, object);
  const auto starts_it = [&](std::string_view prefix) { return field.starts_with(prefix); };
  return std::ranges::count(governing_annotations, field) != 0 ||
         (!is_first && std::ranges::any_of(steering_annotation_prefixes, starts_it));
}

std::string name_of_field(std::string_view field) {
  if (field == replicas_field) return "replicas";
  if (field == paused_field) return "paused";
  return is_version_field(field) ? "version" : dotted_path(field);
}

// A text is shown without its quotes, and what is absent as nothing.
std::string shown_json(const std::string& json) {
  if (json.empty()) return "";
  const JsonDocument value{json};
  return value.root().text().empty() ? json : value.root().string();
}

std::string shown_value(const Intent& intent, std::string_view field) {
  const auto found = intent.fields.find(field);
  const std::string json = found != intent.fields.end() ? found->second : "";
  if (field == paused_field) return json.empty() ? "no" : "yes";
  if (field == spec_paused_field && intent.rules != RegisterRules::first_release) return json == "true" ? "yes" : "no";
  return shown_json(json);
}

std::string size_and_version(const Intent& intent) {
  std::string text;
  for (const auto& [field, value] : intent.fields) {
    if (is_size_or_version(field) || (intent.role == Governed::cluster && field == "/spec/topology/version"))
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

JsonDocument value_in(const Intent& intent, const std::string& field) {
  const auto found = intent.fields.find(field);
  return JsonDocument{found != intent.fields.end() ? std::string_view{found->second} : "null"};
}

// Adds a change for each part of a field of the spec that somebody has changed.
void add_changes_within(const std::string& field, const Intent& before, const Intent& after,
                        std::vector<IntentChange>& changes) {
  const bool is_converted = before.api_version != after.api_version;
  // Every write to a spec counts a generation. Without one, the API server only shows the object in another way.
  const bool is_unwritten = before.generation && before.generation == after.generation;
  if (is_converted && is_unwritten) return;
  const JsonDocument object{*after.data};
  for (const ValueDifference& difference :
       value_differences(value_in(before, field).root(), value_in(after, field).root(), field)) {
    const bool is_in_both = !difference.before.empty() && !difference.after.empty();
    if (!is_in_both && (is_unwritten || (is_converted && !difference.is_of_entry))) continue;
    const std::string name = boost::replace_all_copy(dotted_path(difference.path), ".[", "[");
    changes.push_back({.field = field,
                       .name = difference.is_of_order ? name + " order" : name,
                       .before = shown_json(difference.before),
                       .after = shown_json(difference.after),
                       .needs_person = looks_like_default(difference, object.root())});
  }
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
    const bool is_first = after.rules == RegisterRules::first_release;
    const bool may_have_moved =
        is_within(field, "/spec") && !is_size_or_version(field) && (is_first || field != spec_paused_field);
    if (!is_in_both && may_have_moved && before.api_version != after.api_version) continue;
    if (may_have_moved && !is_first) {
      add_changes_within(field, before, after, changes);
      continue;
    }
    IntentChange change{.field = field,
                        .name = name_of_field(field),
                        .before = shown_value(before, field),
                        .after = shown_value(after, field)};
    if (is_first || change.before != change.after) changes.push_back(std::move(change));
  }
}

bool is_of_deployment(Json machine_set) {
  return !owner_name(machine_set, deployment_kind).empty() ||
         !label(machine_set, "cluster.x-k8s.io/deployment-name").text().empty();
}

}  // namespace

Intent read_intent(const Event& version, RegisterRules rules) {
  const JsonDocument document{*version.data};
  const Json object = document.root();
  const Json metadata = object["metadata"];
  Version decoded = decode_object(object, version.envelope.source, false);
  Intent intent{.envelope = version.envelope,
                .id = decoded.id,
                .rules = rules,
                .role = governed_as(decoded.id, rules),
                .uid = metadata["uid"].string(),
                .api_version = object["apiVersion"].string(),
                .generation = metadata["generation"].integer(),
                .created_at = metadata["creationTimestamp"].time(),
                .is_deleting = bool{metadata["deletionTimestamp"]},
                .data = version.data};
  if (intent.role == Governed::machine_set && is_of_deployment(object)) intent.role = Governed::nothing;
  if (intent.role == Governed::member) intent.member = std::move(decoded.facts);
  if (intent.role == Governed::member || intent.role == Governed::nothing) return intent;
  intent.fields = fields_of(object);
  std::erase_if(intent.fields, [&](const auto& field) {
    return field.second == "null" || !is_registered(field.first, intent, object);
  });
  intent.annotations = labels_of(metadata["annotations"]);
  return intent;
}

std::vector<IntentChange> changes_between(const Intent* before, const Intent& after) {
  using enum IntentChange::Kind;
  const bool is_member = after.role == Governed::member;
  std::vector<IntentChange> changes;
  if (before != nullptr && !before->is_same_life(after)) {
    if (after.is_gone()) return {};  // The end of an earlier life, told late.
    if (!before->is_deleting && !is_member && before->role == after.role)
      changes.push_back({.kind = replaced, .name = "deleted", .before = size_and_version(*before)});
    before = nullptr;
  }
  if (before != nullptr && before->role == after.role) add_field_changes(*before, after, changes);
  if (before == nullptr && !after.is_gone() && !is_member) changes.push_back(appearance_of(after));
  // The change is the request, and not the removal of the last finalizer.
  if ((after.is_deleting || after.is_gone()) && (before == nullptr || !before->is_deleting))
    changes.push_back(
        {.kind = deleted, .name = "deleted", .before = size_and_version(after), .needs_person = is_member});
  return changes;
}

}  // namespace poolbook
