#include "service/appender.h"

#include <ranges>
#include <set>

#include "codec/changes.h"
#include "codec/line.h"
#include "codec/records.h"

namespace poolbook {
namespace {

constexpr std::string_view rules_source = "poolbook";

Event derived_event(const Change& proposal, Timestamp time) {
  const auto* action = std::get_if<Action>(&proposal);
  const auto* finding = std::get_if<Finding>(&proposal);
  return {.envelope = {.time = time,
                       .occurred_at = time,
                       .type = event_type_of(proposal),
                       .source = std::string{rules_source},
                       .ns = action != nullptr ? action->owner.ns : finding->owner.ns},
          .data = std::make_shared<const std::string>(action != nullptr ? to_json(*action) : to_json(*finding))};
}

}  // namespace

Appender::Appender(Store& store)
    : store_(store), reading_(store.read()), indexer_(reading_, reading_.head()), batch_(store.batch()) {}

bool Appender::has(const Identity& identity) const {
  return pending_identities_.contains(identity) || has_identity(reading_, identity);
}

const LastVersion* Appender::last_version(const ObjectId& id) {
  if (const auto known = last_versions_.find(id); known != last_versions_.end()) return &known->second;
  const std::optional<VersionEntry> entry = version_until(reading_, id, reading_.head().seq);
  if (!entry) return nullptr;
  LogReader log{reading_};
  Record record = log.record(entry->seq);
  const unsigned depth = record.depth;
  const Event event = log.unpack(std::move(record));
  const auto version = std::get<Version>(decode_change(event));
  return &(last_versions_[id] = {.stored = {entry->seq, depth, event.data},
                                 .occurred_at = event.envelope.occurred_at,
                                 .uid = version.uid,
                                 .resource_version = version.resource_version,
                                 .deleted = version.deleted});
}

Data Appender::data_at(const ObjectId& id, Timestamp time) const {
  for (const PendingVersion& pending : std::views::reverse(pending_versions_)) {
    if (pending.time <= time && *pending.id == id) return pending.data;
  }
  const std::optional<VersionEntry> entry = version_until(reading_, id, last_event_until(reading_, time));
  if (!entry) return nullptr;
  const Event event = LogReader{reading_}.event(entry->seq);
  return std::get<Version>(decode_change(event)).deleted ? nullptr : event.data;
}

void Appender::append(Input input, std::optional<Identity> identity) {
  const Projector::Emit emit = [this](const Change& proposal, Timestamp time) {
    const Event event = derived_event(proposal, time);
    append_one(event, decode_change(event), start_leaf(*event.data), std::nullopt);
  };
  projector().advance(input.event.envelope.time, emit);
  append_one(std::move(input.event), std::move(input.change), input.leaf_start, identity);
  if (identity) pending_identities_.insert(std::move(*identity));
  projector().settle(emit);
}

void Appender::note_identity(Identity identity) {
  index_identity(batch_, identity, head().seq.next());
  pending_identities_.insert(std::move(identity));
}

void Appender::append_one(Event event, Change change, const Sha256& leaf_start,
                          const std::optional<Identity>& identity) {
  event.envelope.seq = head().seq.next();
  event.envelope.recorded_at = wall_time();
  const Digest leaf = finish_leaf(leaf_start, event.envelope);
  const auto* version = std::get_if<Version>(&change);
  put_event(batch_, event, leaf,
            version != nullptr && !event.envelope.superseded ? follow_version(event, *version) : Predecessor{});
  indexer_.add(event.envelope, change, leaf, identity, batch_);
}

// Makes the event its object's last version, and returns the one before.
Predecessor Appender::follow_version(const Event& event, const Version& version) {
  const LastVersion* last = last_version(version.id);
  Predecessor previous = last != nullptr && !last->deleted ? last->stored : Predecessor{};
  LastVersion next{.stored = {event.envelope.seq, depth_after(previous), event.data},
                   .occurred_at = event.envelope.occurred_at,
                   .uid = version.uid,
                   .resource_version = version.resource_version,
                   .deleted = version.deleted};
  const auto slot = last_versions_.insert_or_assign(version.id, std::move(next)).first;
  pending_versions_.push_back({&slot->first, event.envelope.time, version.deleted ? nullptr : event.data});
  return previous;
}

void Appender::commit() {
  if (batch_.empty()) return;
  indexer_.finish(reading_, batch_);
  put_head(batch_, head());
  store_.commit(std::exchange(batch_, store_.batch()));
  reading_ = store_.read();

  // Memory is for the objects that exist.
  std::set<ObjectId> gone;
  for (const PendingVersion& pending : pending_versions_) {
    if (!pending.data && last_versions_.at(*pending.id).deleted) gone.insert(*pending.id);
  }
  for (const ObjectId& id : gone) last_versions_.erase(id);
  pending_versions_.clear();
  pending_identities_.clear();
}

}  // namespace poolbook
