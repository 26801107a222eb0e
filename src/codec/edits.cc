#include "codec/edits.h"

#include <algorithm>

#include "codec/audit.h"
#include "codec/field_changes.h"
#include "codec/fields.h"
#include "codec/json.h"
#include "model/placeholder.h"

namespace poolbook {
namespace {

// Returns whether only the API server sets the field.
bool is_bookkeeping(std::string_view field) {
  return field == "/apiVersion" || field == "/kind" || field == "/@type" || field == "/metadata/managedFields" ||
         field == "/metadata/resourceVersion" || field == "/metadata/generation";
}

void add_fields(Json value, const std::string& field, Fields& fields) {
  if (is_bookkeeping(field)) return;
  if (!value.is_object()) fields.emplace(field, value ? value.dump() : "null");
  for (const auto& [key, member] : value.members()) add_fields(member, field + pointer_token(key), fields);
}

Fields changed_fields(Json before, Json after, std::span<const std::string_view> about) {
  const Fields earlier = fields_of(before);
  Fields changed = fields_of(after);
  const bool is_same_spec = has_same_generation(before, after);
  for (const auto& [field, value] : earlier) changed.try_emplace(field, "null");
  std::erase_if(changed, [&](const auto& now) {
    const auto then = earlier.find(now.first);
    const auto holds = [&](std::string_view outer) { return is_within(now.first, outer); };
    const std::string_view old_value = then == earlier.end() ? std::string_view{"null"} : then->second;
    return old_value == now.second ||
           (is_same_spec && is_within(now.first, "/spec") && !are_redacted_alike(old_value, now.second)) ||
           (!about.empty() && std::ranges::none_of(about, holds));
  });
  return changed;
}

// Returns the part of a `fieldsV1` that covers `field`, which is absent unless the manager owns the field.
Json held_part(Json held, std::string_view field) {
  for (const auto& [key, inner] : held.members()) {
    if (!key.starts_with("f:")) continue;
    const std::string token = pointer_token(key.substr(2));
    if (field == token) return inner;
    if (is_within(field, token)) return inner.members().empty() ? inner : held_part(inner, field.substr(token.size()));
  }
  return {};
}

bool is_renewed(Json entry, Json before, Timestamp before_seen_at) {
  const std::vector<Json> earlier = before["metadata"]["managedFields"].items();
  if (earlier.empty()) return entry["time"].time() > before_seen_at;  // The earlier version has no managedFields.
  return std::ranges::none_of(earlier, [&](Json other) {
    const auto same = [&](std::string_view key) { return entry[key].text() == other[key].text(); };
    return same("manager") && same("operation") && same("subresource") && same("time");
  });
}

std::vector<FieldOwner> owners_of(const Fields& fields, Json before, Timestamp before_seen_at, Json after) {
  std::vector<FieldOwner> owners;
  for (const Json entry : after["metadata"]["managedFields"].items()) {
    FieldOwner owner{.manager = entry["manager"].string(), .time = entry["time"].time()};
    bool holds_any = false;
    for (const auto& [field, value] : fields) {
      const Json held = value == "null" ? Json{} : held_part(entry["fieldsV1"], field);
      holds_any = holds_any || held.is_object();
      owner.holds_whole = owner.holds_whole || (held.is_object() && held.members().empty());
    }
    if (!holds_any) continue;
    owner.renewed = is_renewed(entry, before, before_seen_at);
    owners.push_back(std::move(owner));
  }
  return owners;
}

Edit edit_shown_by(const Envelope& envelope, Json object, Edit::Kind kind) {
  const Json metadata = object["metadata"];
  return {.kind = kind,
          .seq = envelope.seq,
          .api_version = api_version_of(object["apiVersion"].text()),
          .uid = metadata["uid"].string(),
          .version = metadata["resourceVersion"].string(),
          .created_at = metadata["creationTimestamp"].time().value_or(Timestamp{}),
          .seen_at = envelope.occurred_at,
          .unseen_since = is_resumed(envelope) ? std::nullopt : envelope.found_after,
          .delayed_since = is_resumed(envelope) ? envelope.found_after : std::nullopt};
}

// The deletionTimestamp is the time of the request plus the grace period.
std::optional<Timestamp> deletion_asked_at(Json object) {
  constexpr std::int64_t longest_grace_seconds = 1'000'000'000;
  const std::optional<Timestamp> due = object["metadata"]["deletionTimestamp"].time();
  const std::int64_t grace = object["metadata"]["deletionGracePeriodSeconds"].integer().value_or(0);
  if (!due) return std::nullopt;
  return *due - std::chrono::seconds{std::clamp<std::int64_t>(grace, 0, longest_grace_seconds)};
}

// A second snapshot comes as an addition, and each change of a spec counts one generation.
bool skips_versions(Json before, Json after, const Envelope& envelope) {
  const std::optional<std::int64_t> earlier = before["metadata"]["generation"].integer();
  const std::optional<std::int64_t> later = after["metadata"]["generation"].integer();
  return envelope.type == EventType::object_added || (earlier && later && *later > *earlier && *later - 1 > *earlier);
}

std::optional<std::vector<std::string>> patched_fields(Json patch) {
  std::vector<std::string> fields;
  for (const Json operation : patch.items()) {
    if (operation["op"].text() == "test") continue;
    fields.push_back(operation["path"].string());
    if (operation["op"].text() == "move") fields.push_back(operation["from"].string());
  }
  if (patch.is_array()) return fields;
  // An apply, which names its kind, also removes what it leaves out.
  if (!patch.is_object() || patch["kind"]) return std::nullopt;
  // A directive, such as `$patch` or `$deleteFromPrimitiveList/finalizers`, acts on what is around it.
  for (const auto& [field, value] : fields_of(patch)) fields.push_back(field.substr(0, field.find("/$")));
  return fields;
}

Fields values_left(const AuditEntry& entry, Json request, Json response) {
  const bool shows_result = !entry.returned_version.empty();
  Fields values = fields_of(shows_result ? response : request);
  for (const Json operation : shows_result ? std::vector<Json>{} : request.items()) {
    const std::string_view op = operation["op"].text();
    if (op == "add" || op == "replace") add_fields(operation["value"], operation["path"].string(), values);
  }
  // A whole Scale leaves out a zero.
  const bool is_whole = shows_result || (entry.verb == "update" && request);
  if (entry.subresource == "scale" && is_whole) values.try_emplace("/spec/replicas", "0");
  std::erase_if(values,
                [](const auto& field) { return field.second.starts_with('[') || holds_placeholder(field.second); });
  return values;
}

}  // namespace

bool is_resumed(const Envelope& envelope) { return envelope.beside.find(resumed_member) != std::string::npos; }

Fields fields_of(Json object) {
  Fields fields;
  if (object.is_object()) add_fields(object, "", fields);
  return fields;
}

Edit read_creation(const Event& version) {
  const JsonDocument object{*version.data};
  Edit edit = edit_shown_by(version.envelope, object.root(), Edit::Kind::creation);
  edit.stamped_at = object.root()["metadata"]["creationTimestamp"].time();
  // Once there is a second entry, either may have been the first.
  const std::vector<Json> entries = object.root()["metadata"]["managedFields"].items();
  if (entries.size() == 1 && !entries[0]["subresource"] && edit.stamped_at &&
      entries[0]["time"].time() == edit.stamped_at) {
    edit.owners.push_back({.manager = entries[0]["manager"].string(), .time = edit.stamped_at, .renewed = true});
  }
  return edit;
}

Edit read_edit(const Event* before, const Event& after, std::span<const std::string_view> about) {
  const JsonDocument earlier_document{before != nullptr ? std::string_view{*before->data} : "{}"};
  const JsonDocument later_document{*after.data};
  const Json earlier = earlier_document.root();
  const Json later = later_document.root();
  const bool deletes = after.envelope.type == EventType::object_deleted ||
                       (about.empty() && deletion_asked_at(later) && !deletion_asked_at(earlier));
  if (before == nullptr && !deletes) return read_creation(after);

  Edit edit = edit_shown_by(after.envelope, later, deletes ? Edit::Kind::deletion : Edit::Kind::change);
  if (before != nullptr && !edit.unseen_since && skips_versions(earlier, later, after.envelope)) {
    edit.unseen_since = std::min(before->envelope.occurred_at, edit.since());
    edit.delayed_since.reset();
  }
  if (deletes) {
    edit.stamped_at = deletion_asked_at(later);
  } else {
    edit.earlier_version = earlier["metadata"]["resourceVersion"].text();
    edit.fields = changed_fields(earlier, later, about);
    edit.owners = owners_of(edit.fields, earlier, before->envelope.occurred_at, later);
  }
  return edit;
}

Write read_write(const Event& event) {
  const JsonDocument document{*event.data};
  const Json request = audit_request(document.root());
  const Json response = audit_response(document.root());
  Write write{.seq = event.envelope.seq, .entry = decode_audit(document.root(), event.envelope.source)};
  if (write.entry.verb == "patch") write.patched = patched_fields(request);
  if (!write.entry.deletes()) write.values = values_left(write.entry, request, response);
  if (response["items"].is_array()) {
    write.deleted_uids.emplace();
    for (const Json item : response["items"].items()) write.deleted_uids->insert(item["metadata"]["uid"].string());
  }
  return write;
}

}  // namespace poolbook
