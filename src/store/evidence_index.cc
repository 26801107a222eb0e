#include "store/evidence_index.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "model/audit_entry.h"
#include "model/cloud_event.h"
#include "store/keys.h"
#include "store/log.h"

namespace poolbook {
namespace {

// The first byte of a topic's key.
constexpr std::string_view object_topic = "o";
constexpr std::string_view version_topic = "v";
constexpr std::string_view instance_topic = "i";
constexpr std::string_view group_topic = "g";

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string{text}, std::locale::classic());
}

// As controller-gen makes it, which Cluster API requires of a provider's kinds.
std::string resource_of(std::string_view kind) {
  std::string resource = lower_case(kind);
  if (resource.ends_with('y')) return resource.substr(0, resource.size() - 1) + "ies";
  return resource + (resource.ends_with('s') ? "es" : "s");
}

// Without the API group, which a pool's facts do not hold of its infrastructure. Cluster API's kinds differ by name.
Key target_key(std::string_view sort, const AuditTarget& target) {
  return Key{}.raw(sort).name(target.source).name(target.resource).name(target.ns).name(target.name);
}

AuditTarget target_of(const ObjectId& id) {
  return {.source = id.source, .resource = resource_of(id.kind), .ns = id.ns, .name = id.name};
}

void file_by_time(Batch& batch, const Topic& topic, const Envelope& envelope) {
  batch.put(Family::index, Key{}.raw(evidence_by_time(topic)).add(envelope.occurred_at).add(envelope.seq));
}

void file_evidence(Batch& batch, const Topic& topic, const Envelope& envelope) {
  file_by_time(batch, topic, envelope);
  batch.put(Family::index, Key{}.raw(evidence_by_seq(topic)).add(envelope.seq));
}

void file_audit_entry(Batch& batch, const AuditEntry& entry, const Envelope& envelope) {
  if (!entry.unreadable.empty()) return;
  file_evidence(batch, {target_key(object_topic, entry.target).string()}, envelope);
  if (entry.returned_version.empty()) return;
  file_by_time(batch, {target_key(version_topic, entry.target).name(entry.returned_version).string()}, envelope);
}

void note_topic(Batch& batch, std::string_view pool, Sequence seq, const Topic& topic,
                std::string_view provider_id = {}) {
  batch.put(Family::index, Key{Section::pool_topic}.name(pool).raw(topic.key), Key{}.add(seq).raw(provider_id));
}

void note_pool(Batch& batch, const ObjectId& id, const Pool& pool, Sequence seq) {
  const std::string name = QualifiedName{id.ns, id.name}.text();
  note_topic(batch, name, seq, Topic::of_object(id));
  if (pool.infrastructure_name.empty()) return;
  note_topic(batch, name, seq, Topic::of_group(pool.infrastructure_name));
  note_topic(
      batch, name, seq,
      Topic::of_object(
          {.source = id.source, .kind = pool.infrastructure_kind, .ns = id.ns, .name = pool.infrastructure_name}));
}

}  // namespace

Topic Topic::of_object(const ObjectId& id) { return {target_key(object_topic, target_of(id)).string()}; }

Topic Topic::of_version(const ObjectId& id, std::string_view resource_version) {
  return {target_key(version_topic, target_of(id)).name(resource_version).string()};
}

Topic Topic::of_instance(std::string_view instance) { return {Key{}.raw(instance_topic).name(instance).string()}; }

// Azure writes one name in several cases.
Topic Topic::of_group(std::string_view name) { return {Key{}.raw(group_topic).name(lower_case(name)).string()}; }

bool Topic::is_in_cloud() const { return key.starts_with(instance_topic) || key.starts_with(group_topic); }

std::string evidence_by_seq(const Topic& topic) { return Key{Section::evidence}.raw(topic.key).string(); }

std::string evidence_by_time(const Topic& topic) { return Key{Section::evidence_time}.raw(topic.key).string(); }

void index_evidence(Batch& batch, const Envelope& envelope, const Change& change) {
  if (const auto* version = std::get_if<Version>(&change)) {
    if (const auto* pool = std::get_if<Pool>(&version->facts)) note_pool(batch, version->id, *pool, envelope.seq);
  } else if (const auto* audit = std::get_if<AuditEvidence>(&change)) {
    file_audit_entry(batch, **audit, envelope);
  } else if (const auto* cloud = std::get_if<CloudEvidence>(&change)) {
    for (const std::string& instance : (*cloud)->instances)
      file_evidence(batch, Topic::of_instance(instance), envelope);
    if (!(*cloud)->group.empty()) file_evidence(batch, Topic::of_group((*cloud)->group), envelope);
  }
}

void index_pool_topic(Batch& batch, const HistoryItem& item, Sequence seq) {
  const Subject& subject = item.subject;
  if (item.pool.empty()) return;
  if (item.type == "InstanceAdded") {
    note_topic(batch, item.pool, seq, Topic::of_instance(instance_key(subject.name)), subject.name);
  } else if (item.type == "NodeJoined") {
    const std::string cluster = QualifiedName{subject.ns, subject.cluster}.text();
    note_topic(batch, item.pool, seq, Topic::of_object({.source = cluster, .kind = "Node", .name = subject.name}));
  } else if (subject.kind == "Machine") {
    const std::string source{management_source};
    note_topic(batch, item.pool, seq,
               Topic::of_object({.source = source, .kind = "Machine", .ns = subject.ns, .name = subject.name}));
  }
}

std::optional<std::vector<Sequence>> find_evidence(const StoreReading& reading, const Topic& topic, Window window,
                                                   std::size_t limit) {
  std::vector<Sequence> found;
  Scan scan = reading.scan(Family::index, evidence_by_time(topic));
  for (bool more = scan.seek(Key{}.add(window.from)); more && time_in(scan.key()) < window.to; more = scan.next()) {
    if (found.size() == limit) return std::nullopt;
    if (const Sequence seq = sequence_in(scan.key().substr(number_bytes)); holds_event(reading, seq))
      found.push_back(seq);
  }
  return found;
}

bool has_cloud_evidence(const StoreReading& reading) {
  const auto has = [&](std::string_view sort) {
    return reading.scan(Family::index, Key{Section::evidence}.raw(sort)).seek("");
  };
  return has(instance_topic) || has(group_topic);
}

PoolTopics topics_of_pool(const StoreReading& reading, std::string_view pool) {
  PoolTopics topics;
  Scan scan = reading.scan(Family::index, Key{Section::pool_topic}.name(pool));
  for (bool more = scan.seek(""); more; more = scan.next())
    topics.emplace(Topic{std::string{scan.key()}}, scan.value().substr(number_bytes));
  return topics;
}

std::vector<std::string> pool_names(const StoreReading& reading) {
  std::vector<std::string> names;
  Scan scan = reading.scan(Family::index, Key{Section::pool_topic});
  // No topic starts with the byte that closes a name, so a second one is past them all.
  for (bool more = scan.seek(""); more; more = scan.seek(Key{}.name(names.back()).name(""))) {
    names.emplace_back(scan.key().substr(0, scan.key().find('\xff')));
  }
  return names;
}

}  // namespace poolbook
