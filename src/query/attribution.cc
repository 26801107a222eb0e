#include "query/attribution.h"

#include <algorithm>
#include <set>

#include "codec/changes.h"
#include "codec/edits.h"
#include "query/actors/actors.h"
#include "query/actors/cloud_callers.h"
#include "query/actors/writers.h"
#include "query/topology_edits.h"
#include "store/index/event_index.h"

namespace poolbook {
namespace {

// Past these limits the audit log is not used, since only a part of it could name the wrong user.
constexpr std::size_t max_writes_weighed = 5000;
constexpr std::size_t max_versions_weighed = 64;

// The end of a Node in a rollout goes back to several versions of its pool: the edit, the surge and the removal.
constexpr std::size_t examined_of_a_kind = 6;

constexpr std::chrono::seconds longest_catching_up{10};  // Between one object's versions in a backlog.

bool is_same_life(const std::string& uid, const std::string& other) {
  return uid == other || uid.empty() || other.empty();
}

}  // namespace

Actor Attribution::actor_of(Sequence seq, std::span<const std::string_view> fields) {
  if (Examined* version = examine(seq)) return edit_and_writer(*version, fields).second;
  if (!holds_event(snapshot_, seq)) return {};
  const Change change = decode_change(log_.event(seq));
  if (const auto* cloud = std::get_if<CloudEvidence>(&change)) return caller_of({seq, *cloud});
  const auto* audit = std::get_if<AuditEvidence>(&change);
  if (audit == nullptr || (*audit)->user.empty()) return {};
  return {.via = Actor::Via::audit, .name = (*audit)->user, .impersonated = (*audit)->impersonated, .seq = seq};
}

Actor Attribution::actor_of(const HistoryItem& item) {
  Actor direct = direct_actor_of(item);
  const bool starts_operation = item.type == HistoryType::replicas_changed ||
                                item.type == HistoryType::version_changed || item.type == HistoryType::template_changed;
  Examined* version = starts_operation && !item.by_timeout ? examine(item.seq) : nullptr;
  if (version == nullptr) return direct;
  const JsonDocument object{*version->loaded.event.data};
  const std::optional<HistoryItem> asked =
      topology_edit_behind(snapshot_, item, object.root(), edit_and_writer(*version, fields_of(item)).first, direct);
  if (!asked) return direct;
  Actor editor = direct_actor_of(*asked);
  editor.relayed_by = direct.name;
  return editor;
}

std::vector<std::string_view> Attribution::fields_of(const HistoryItem& item) {
  if (item.type == HistoryType::template_changed) {
    // An item of a list goes by its name here, and attribution takes a list as one field.
    std::vector<std::string_view> fields;
    fields.reserve(item.fields.size());
    for (const std::string_view field : item.fields)
      fields.push_back(field.substr(0, field.find('/', field.find('/', 1) + 1)));
    return fields;
  }
  const std::span<const std::string_view> fields = fields_behind(name_of(item.type));
  return {fields.begin(), fields.end()};
}

Actor Attribution::direct_actor_of(const HistoryItem& item) {
  if (item.by_timeout || !is_deed(item.type)) return {};
  Examined* version = examine(item.seq);
  if (version == nullptr) return actor_of(item.seq);
  return behind_writer(writer_behind(item, *version), cloud_caller(item, version->loaded));
}

// Returns null unless the event is a version of an object. The result lasts until the next call.
Attribution::Examined* Attribution::examine(Sequence seq) {
  const auto is_wanted = [seq](const Examined& version) { return version.loaded.event.envelope.seq == seq; };
  for (auto& [kind, versions] : last_examined_by_kind_) {
    const auto found = std::ranges::find_if(versions, is_wanted);
    if (found == versions.end()) continue;
    versions.splice(versions.begin(), versions, found);
    return &versions.front();
  }
  std::optional<Loaded> loaded = object_version(seq);
  if (!loaded) return nullptr;
  std::list<Examined>& versions = last_examined_by_kind_[loaded->version.id.kind];
  if (versions.size() == examined_of_a_kind) versions.pop_back();
  versions.push_front({std::move(*loaded)});
  return &versions.front();
}

const std::pair<Edit, Actor>& Attribution::edit_and_writer(Examined& version,
                                                           std::span<const std::string_view> fields) {
  std::vector<std::string> key{fields.begin(), fields.end()};
  if (const auto known = version.edits.find(key); known != version.edits.end()) return known->second;
  Edit edit = edit_of(version.loaded, fields);
  Actor actor = writer(version.loaded.version.id, edit);
  return version.edits[std::move(key)] = {std::move(edit), std::move(actor)};
}

// Of the items that look through to the cloud, only those of the change register are ever kept to dependencies.
Actor Attribution::cloud_caller(const HistoryItem& item, const Loaded& loaded) {
  if (dependencies_ != nullptr && !dependencies_->has_cloud) return {};
  Actor caller = cloud_caller_behind(snapshot_, item, resizers_);
  const auto* pool = std::get_if<Pool>(&loaded.version.facts);
  if (dependencies_ == nullptr || item.type != HistoryType::replicas_changed || pool == nullptr ||
      !pool->replicas_managed_externally)
    return caller;
  const Window before{item.found_after.value_or(item.time) - longest_cloud_lag, item.time + Duration{1}};
  for (const auto& [group, window] : groups_of_pool(snapshot_, item.pool, pool->infrastructure_name, before))
    note_evidence(group, window);
  // Whether an older resize explains the change depends on versions from before the base.
  const std::optional<Sequence> oldest = version_until(loaded.version.id, dependencies_->base);
  const bool is_older =
      oldest && caller.seq && log_.record(*caller.seq).envelope.occurred_at < log_.record(*oldest).envelope.time;
  return is_older ? Actor{} : caller;
}

void Attribution::note_evidence(const Topic& topic, Window window) {
  if (dependencies_ == nullptr) return;
  // All evidence is noted, since a verifier must also be able to see that there was too much to weigh.
  const std::vector<Sequence> found = find_evidence(snapshot_, topic, window, SIZE_MAX).value();
  dependencies_->consulted.insert(found.begin(), found.end());
}

std::optional<Sequence> Attribution::version_until(const ObjectId& id, Sequence seq) {
  const std::optional<VersionEntry> entry = poolbook::version_until(snapshot_, id, seq);
  if (!entry) return std::nullopt;
  if (dependencies_ == nullptr) return entry->seq;
  if (entry->seq > dependencies_->base) return *dependencies_->consulted.insert(entry->seq).first;
  const bool is_in_base = poolbook::version_until(snapshot_, id, dependencies_->base)->seq == entry->seq &&
                          log_.record(entry->seq).envelope.type != EventType::object_deleted;
  return is_in_base ? std::optional{entry->seq} : std::nullopt;
}

std::optional<Attribution::Loaded> Attribution::load_until(const ObjectId& id, Sequence seq) {
  return object_version(version_until(id, seq).value_or(Sequence{}));
}

std::optional<Actor> Attribution::closer_of(const Action& action) {
  if (!action.closed_at) return std::nullopt;
  if (action.state == Action::State::lapsed) return Actor{};
  if (Actor caller = cloud_closer_of(snapshot_, action); caller.via != Actor::Via::nothing) return caller;
  // An action that a timeout or the end of a gap has closed cites whatever changed last.
  Examined* version = examine(action.closing_cause);
  if (version == nullptr || version->loaded.event.envelope.time != *action.closed_at) return Actor{};
  const Version& shown = version->loaded.version;
  const bool is_of_target = shown.id.kind == action.target.kind && shown.id.name == action.target.name;
  if (is_of_target && !is_same_life(shown.uid, action.target.uid)) {
    return writer_behind({.type = HistoryType::machine_deleted, .subject = action.target}, *version);
  }
  return actor_of(action.closing_cause, fields_behind(is_of_target ? action.type : ""));
}

Actor Attribution::writer_behind(const HistoryItem& item, Examined& version) {
  const Loaded& loaded = version.loaded;
  const Subject& subject = item.subject;
  const ObjectId& id = loaded.version.id;
  if (subject.kind == "Node" && (id.kind != "Node" || id.name != subject.name)) {
    // The pool has listed the instance of a Node that was already there.
    const ObjectId node{.source = subject.cluster_id().text(), .kind = "Node", .name = subject.name};
    const std::optional<Sequence> known = version_until(node, item.seq);
    return known && item.type == HistoryType::node_joined ? writer(node, read_creation(log_.event(*known))) : Actor{};
  }
  // A pool without an object of its own comes with its first member and goes with its last.
  if ((item.type == HistoryType::pool_created || item.type == HistoryType::pool_deleted) && id.kind != subject.kind)
    return {};
  if (name_of(item.type).ends_with("Created")) return writer(id, read_creation(loaded.event));
  if (name_of(item.type).ends_with("Deleted") && !loaded.version.deleted) {
    // Another object has taken its name, and its deletion was not seen.
    std::optional<Loaded> gone = load_until(id, {loaded.event.envelope.seq.value - 1});
    if (!gone || is_same_life(gone->version.uid, loaded.version.uid)) return {};
    Envelope& envelope = gone->event.envelope;
    envelope.type = EventType::object_deleted;
    envelope.found_after = std::exchange(envelope.occurred_at, loaded.event.envelope.occurred_at);
    return writer(id, deletion_of(*gone));
  }
  const auto& [edit, actor] = edit_and_writer(version, fields_of(item));
  // What an object already showed when it was first seen need not be its maker's doing.
  const bool was_seen_late = edit.stamped_at && edit.seen_at > *edit.stamped_at + longest_watch_lag;
  if (edit.kind == Edit::Kind::creation && was_seen_late && item.type != HistoryType::node_joined) return {};
  return actor;
}

std::optional<Attribution::Loaded> Attribution::object_version(Sequence seq) {
  if (!holds_event(snapshot_, seq)) return std::nullopt;
  Record record = log_.record(seq);
  const EventType type = record.envelope.type;
  if (class_of(type) != EventClass::version || type == EventType::cloud_state) return std::nullopt;
  Event event = log_.unpack(std::move(record));
  auto version = std::get<Version>(decode_change(event));
  return Loaded{std::move(event), std::move(version)};
}

// Returns the previous version of the same object, and never one of an earlier object with its name.
std::optional<Attribution::Loaded> Attribution::version_before(const Loaded& loaded) {
  std::optional<Loaded> before = load_until(loaded.version.id, {loaded.event.envelope.seq.value - 1});
  if (before && (before->version.deleted || !is_same_life(before->version.uid, loaded.version.uid))) before.reset();
  return before;
}

Edit Attribution::edit_of(const Loaded& loaded, std::span<const std::string_view> fields) {
  if (loaded.version.deleted) return deletion_of(loaded);
  const std::optional<Loaded> before = version_before(loaded);
  return read_edit(before ? &before->event : nullptr, loaded.event, fields);
}

// A deletion that waited for finalizers is dated by the first version that showed it.
Edit Attribution::deletion_of(const Loaded& loaded) {
  Edit edit = read_edit(nullptr, loaded.event, {});
  if (!edit.stamped_at) return edit;
  const Sequence last = std::min(last_event_until(snapshot_, *edit.stamped_at + largest_clock_skew), edit.seq);
  for (auto earlier = load_until(loaded.version.id, last); earlier; earlier = version_before(*earlier)) {
    const Edit then = read_edit(nullptr, earlier->event, {});
    if (then.kind != Edit::Kind::deletion || then.uid != edit.uid) break;
    edit.seen_at = std::min(edit.seen_at, then.seen_at);
  }
  return edit;
}

// Returns the edits whose writes could be mistaken for a write made after `since`, oldest first.
std::vector<Edit> Attribution::edits_until(const ObjectId& id, Sequence last, Timestamp since) {
  const Timestamp earliest = since - longest_watch_lag - largest_clock_skew;
  std::optional<Loaded> loaded = load_until(id, last);
  std::vector<Edit> edits;
  while (loaded && loaded->event.envelope.occurred_at >= earliest && edits.size() < max_versions_weighed) {
    std::optional<Loaded> before = version_before(*loaded);
    edits.push_back(read_edit(before ? &before->event : nullptr, loaded->event, {}));
    loaded = std::move(before);
  }
  std::ranges::reverse(edits);
  return edits;
}

std::vector<Edit> Attribution::backlog_around(const ObjectId& id, const Edit& edit) {
  std::vector<Edit> edits = edits_until(id, {edit.seq.value - 1}, edit.since());
  for (Edit& later : edits_until(id, last_event_until(snapshot_, edit.seen_at + longest_catching_up), edit.seen_at)) {
    if (later.seq > edit.seq && later.delayed_since == edit.delayed_since) edits.push_back(std::move(later));
  }
  return edits;
}

std::vector<Write> Attribution::writes_near(const ObjectId& id, const Edit& edit) {
  std::set<Sequence> found;
  const auto search = [&](const Topic& topic, Window window) {
    note_evidence(topic, window);
    const auto some = find_evidence(snapshot_, topic, window, max_writes_weighed);
    if (some) found.insert(some->begin(), some->end());
    return some.has_value();
  };
  const auto read_found = [&] {
    std::vector<Write> writes;
    writes.reserve(found.size());
    for (const Sequence seq : found) writes.push_back(read_write(log_.event(seq)));
    // Not by seq, which depends on how the entries came.
    std::ranges::sort(writes, {}, [](const Write& write) {
      return std::tie(write.entry.received_at, write.entry.completed_at, write.entry.id);
    });
    return writes;
  };
  search(Topic::of_version(id, edit.version), {});
  std::vector<Write> writes = read_found();
  const std::vector<const Write*> fitting = fitting_writes(edit, writes);
  if (!fitting.empty() && is_proven_by(edit, *fitting.front())) return writes;

  const ObjectId collection{.source = id.source, .kind = id.kind, .ns = id.ns};
  for (const Window window : windows_to_search(edit)) {
    if (!search(Topic::of_object(id), window)) return {};
    if (edit.kind == Edit::Kind::deletion && !search(Topic::of_object(collection), window)) return {};
  }
  writes = read_found();
  if (edit.kind != Edit::Kind::change || fitting_writes(edit, writes).empty()) return writes;
  if (edit.delayed_since) {
    keep_writes_in_turn(edit, backlog_around(id, edit), writes);
  } else {
    drop_spent_writes(edits_until(id, {edit.seq.value - 1}, edit.since()), writes);
  }
  return writes;
}

Actor Attribution::writer(const ObjectId& id, const Edit& edit) { return writer_of(edit, writes_near(id, edit)); }

}  // namespace poolbook
