#include "recorder/appender.h"

#include <ranges>
#include <set>

#include "codec/changes.h"
#include "codec/line.h"
#include "codec/records.h"
#include "projections/forgetting.h"
#include "projections/health/health.h"
#include "projections/placement.h"
#include "store/log/erasure_state.h"

namespace poolbook {
namespace {

constexpr std::string_view rules_source = "poolbook";

Event derived_event(const Change& proposal, Timestamp time) {
  const auto event_of = [&](const auto& item) -> Event {
    return {.envelope = {.time = time,
                         .occurred_at = time,
                         .type = event_type_of(proposal),
                         .source = std::string{rules_source},
                         .ns = item.owner.ns},
            .data = std::make_shared<const std::string>(to_json(item))};
  };
  if (const auto* action = std::get_if<Action>(&proposal)) return event_of(*action);
  if (const auto* finding = std::get_if<Finding>(&proposal)) return event_of(*finding);
  return event_of(std::get<Incident>(proposal));
}

// How many more pairs of a health check and a Machine that it selects there are with this version.
std::size_t targets_added_by(const Version& version, const State& state) {
  const auto* check = std::get_if<HealthCheck>(&version.facts);
  const auto* machine = std::get_if<Machine>(&version.facts);
  if (version.deleted || (check == nullptr && machine == nullptr)) return 0;
  const Scope& cluster = state.scope(home_of(version));
  std::size_t added = 0;
  if (check != nullptr) {
    const auto* known = cluster.find<HealthCheck>(version.id.name);
    if (known != nullptr && known->selector == check->selector) return 0;
    for (const auto& [name, each] : cluster.all<Machine>())
      added += selects(*check, each) && (known == nullptr || !selects(*known, each)) ? 1 : 0;
  } else {
    const auto* known = cluster.find<Machine>(version.id.name);
    if (known != nullptr && known->labels == machine->labels) return 0;
    for (const auto& [name, each] : cluster.all<HealthCheck>())
      added += selects(each, *machine) && (known == nullptr || !selects(each, *known)) ? 1 : 0;
  }
  return added;
}

}  // namespace

Appender::Appender(Store& store)
    : store_(store),
      snapshot_(store.read()),
      indexer_(snapshot_, snapshot_.head()),
      batch_(store.batch(snapshot_.index_set())),
      last_erasure_(last_erasure(snapshot_, ErasureStep::logged)) {}

bool Appender::has(const Identity& identity) const {
  return building_.identities.contains(identity) || sealed_.identities.contains(identity) ||
         has_identity(snapshot_, identity);
}

const LastVersion* Appender::last_version(const ObjectId& id) {
  if (const auto known = last_versions_.find(id); known != last_versions_.end()) return &known->second;
  const std::optional<VersionEntry> entry = version_until(snapshot_, id, snapshot_.head().seq);
  if (!entry) return nullptr;
  LogReader log{snapshot_};
  Record record = log.record(entry->seq);
  const unsigned depth = record.depth;
  const Event event = log.unpack(std::move(record));
  const auto version = std::get<Version>(decode_change(event));
  if (!version.deleted && state().presence(id) == nullptr) return nullptr;  // Its cluster was forgotten.
  return &(last_versions_[id] = {.stored = {entry->seq, depth, event.data},
                                 .occurred_at = std::min(event.envelope.occurred_at, event.envelope.time),
                                 .uid = version.uid,
                                 .resource_version = version.resource_version,
                                 .deleted = version.deleted});
}

Data Appender::data_at(const ObjectId& id, Timestamp time) const {
  for (const Pending* commit : {&building_, &sealed_}) {
    for (const PendingVersion& pending : std::views::reverse(commit->versions)) {
      if (pending.time <= time && *pending.id == id) return pending.data;
    }
  }
  const std::optional<VersionEntry> entry = version_until(snapshot_, id, last_event_until(snapshot_, time));
  if (!entry) return nullptr;
  const Event event = LogReader{snapshot_}.event(entry->seq);
  return std::get<Version>(decode_change(event)).deleted ? nullptr : event.data;
}

void Appender::append(Input input, std::optional<Identity> identity) {
  const std::size_t bytes_before = used_bytes();
  const Timestamp time = input.event.envelope.time;
  while (engine().next_deadline().value_or(Timestamp::max()) <= time)
    append_proposals(indexer_.pass_time(time, batch_));
  bytes_of_deadlines_ += used_bytes() - bytes_before;

  if (const auto* version = std::get_if<Version>(&input.change); version != nullptr && !input.event.envelope.superseded)
    targets_added_ += targets_added_by(*version, state());
  append_proposals(append_one(std::move(input), identity));
  if (identity) building_.identities.insert(std::move(*identity));
}

// Only the step of the last proposal can bring more.
void Appender::append_proposals(std::vector<Proposal> proposals) {
  while (!proposals.empty()) {
    for (const Proposal& proposal : std::exchange(proposals, {})) {
      const Event event = derived_event(proposal.change, proposal.time);
      proposals = append_one({.event = event, .change = decode_change(event), .leaf_start = start_leaf(*event.data)},
                             std::nullopt);
    }
  }
}

void Appender::note_identity(Identity identity) {
  index_identity(batch_, identity, head().seq.next());
  building_.identities.insert(std::move(identity));
}

std::vector<Proposal> Appender::append_one(Input input, const std::optional<Identity>& identity) {
  Envelope& envelope = input.event.envelope;
  envelope.seq = head().seq.next();
  envelope.recorded_at = wall_time();
  const Digest leaf = finish_leaf(input.leaf_start, envelope);
  const bool is_newest = std::holds_alternative<Version>(input.change) && !envelope.superseded;
  Predecessor previous = is_newest ? follow_version(input) : Predecessor{};
  // An erasure rewrites earlier events while later ones are logged, so none of those may be needed to read these.
  if (previous.seq < last_erasure_) previous.data.reset();
  if (envelope.type == EventType::retention_erased) {
    last_erasure_ = envelope.seq;
    set_cursor(erasure_cursor(ErasureStep::logged, last_erasure_));
  }
  if (const ClusterId cluster = cluster_forgotten_by(input.change, state()); !cluster.empty()) {
    // The next heartbeat of a forgotten Node has to bring its facts back.
    for (const auto& [name, node] : state().scope(cluster_scope(cluster)).all<Node>()) {
      const auto last = last_versions_.find({.source = cluster.text(), .kind = "Node", .name = name});
      if (last != last_versions_.end()) last->second.likeness.reset();
    }
  }
  put_event(batch_, input.event, leaf, previous,
            input.packed_against == previous.data ? std::optional{std::move(input.packed)} : std::nullopt);
  if (input.is_heartbeat()) return indexer_.add_unchanged(envelope, *input.likeness, leaf, identity, batch_);
  return indexer_.add(input.event, input.change, leaf, identity, batch_);
}

// Makes the input its object's last version, and returns the one before. It stays a heartbeat only if that was like it.
Predecessor Appender::follow_version(Input& input) {
  auto& version = std::get<Version>(input.change);
  auto slot = last_versions_.find(version.id);
  if (slot == last_versions_.end()) {
    (void)last_version(version.id);
    slot = last_versions_.try_emplace(version.id).first;
  }
  LastVersion& last = slot->second;
  if (input.is_heartbeat() && last.likeness != input.likeness) {
    version.facts = input.likeness->facts;
    version.quotes = input.likeness->quotes;
  }
  Predecessor previous = last.deleted ? Predecessor{} : std::move(last.stored);
  const Event& event = input.event;
  last.stored = {event.envelope.seq, depth_after(previous), event.data};
  last.occurred_at = std::min(event.envelope.occurred_at, event.envelope.time);
  last.uid = version.uid;
  last.resource_version = version.resource_version;
  last.deleted = version.deleted;
  last.likeness = input.likeness;
  building_.versions.push_back({&slot->first, event.envelope.time, version.deleted ? nullptr : event.data});
  return previous;
}

// The batch is copied as it grows, and again into RocksDB's write buffers.
std::size_t Appender::used_bytes() const {
  constexpr std::size_t copies_of_batch = 3;
  return copies_of_batch * batch_.bytes() + indexer_.state_growth();
}

std::size_t Appender::built_bytes() const {
  constexpr std::size_t bytes_for_target = 4096;  // What its timeout builds, as measured.
  return used_bytes() - bytes_of_deadlines_ + targets_added_ * bytes_for_target;
}

std::optional<Batch> Appender::seal() {
  if (batch_.empty()) return std::nullopt;
  indexer_.finish(snapshot_, batch_);
  put_head(batch_, head());
  std::swap(sealed_, building_);
  bytes_of_deadlines_ = 0;
  return std::exchange(batch_, store_.batch(snapshot_.index_set()));
}

void Appender::confirm() {
  snapshot_ = store_.read();
  // Memory is for the objects that exist. One that has come up again in the next commit is left to that.
  std::set<ObjectId> gone;
  for (const PendingVersion& pending : sealed_.versions) {
    if (pending.data) continue;
    const LastVersion& last = last_versions_.at(*pending.id);
    if (last.deleted && last.stored.seq <= snapshot_.head().seq) gone.insert(*pending.id);
  }
  for (const ObjectId& id : gone) last_versions_.erase(id);
  sealed_.versions.clear();
  sealed_.identities.clear();
}

}  // namespace poolbook
