#include "service/pruning.h"

#include <algorithm>

#include "codec/hashes.h"
#include "model/errors.h"
#include "projections/actors/cloud_callers.h"
#include "service/attribution.h"
#include "service/moment.h"
#include "store/event_index.h"
#include "store/log.h"
#include "store/state_index.h"

namespace poolbook {
namespace {

// Every pruning rewrites the indexes, so it should buy some time.
constexpr double size_to_aim_for = 0.85;

// Evidence can be logged long before the change that it is about, as when an audit log is imported first. And trust in
// today's key may rest on every change of key.
void add_lasting_events(const StoreReading& reading, Head last, const Base& earlier, std::set<Sequence>& events) {
  LogReader log{reading};
  const auto consider = [&](Sequence seq) {
    const Envelope envelope = log.record(seq).envelope;
    const bool is_recent_evidence =
        class_of(envelope.type) == EventClass::evidence && envelope.occurred_at > last.clock - longest_cloud_lag;
    if (is_recent_evidence || envelope.type == EventType::settings_key) events.insert(seq);
  };
  for (const auto& [seq, leaf] : earlier.events) {
    if (holds_event(reading, seq)) consider(seq);
  }
  for (Sequence seq = earlier.last.seq.next(); seq <= last.seq; seq = seq.next()) consider(seq);
}

}  // namespace

PrunedTo PrunedTo::read(const Event& event) {
  const JsonDocument document{*event.data};
  const Json json = document.root();
  if (!json["lastSeq"].integer() || !json["lastTime"].time()) throw InputError("it does not say how far it pruned");
  return {{{static_cast<std::uint64_t>(*json["lastSeq"].integer())}, *json["lastTime"].time()},
          read_hashes(json["frontier"]),
          parse_hash(json["baseHash"].text())};
}

void write_members(JsonWriter& json, const PrunedTo& pruned) {
  json.member("lastSeq", pruned.last.seq).member("lastTime", pruned.last.clock);
  write_hashes(json.member("baseHash", hash_text(pruned.base_hash)).key("frontier"), pruned.frontier);
}

std::optional<Head> floor_before(const StoreReading& reading, Timestamp time) {
  const Sequence last = last_event_before(reading, std::min(time, reading.head().clock));
  if (last <= reading.floor().seq) return std::nullopt;
  return Head{last, moment_after(reading, last).time};
}

std::optional<Head> floor_to_fit(const StoreReading& reading, std::uintmax_t size, std::uintmax_t max_size) {
  const std::uint64_t events = reading.head().seq.value - reading.floor().seq.value;
  if (size <= max_size || events == 0) return std::nullopt;
  const double share_to_keep = size_to_aim_for * static_cast<double>(max_size) / static_cast<double>(size);
  const auto kept = static_cast<std::uint64_t>(share_to_keep * static_cast<double>(events));
  return floor_before(reading, moment_after(reading, {reading.head().seq.value - kept}).time + Duration{1});
}

std::set<Sequence> events_behind(const StoreReading& reading, const State& state) {
  std::set<Sequence> events;
  StoreReading traced = reading;
  traced.on_event_read = [&](Sequence seq) { events.insert(seq); };
  Attribution attribution{traced};
  for (const auto& [name, scope] : state.scopes()) {
    for (const auto& [key, operation] : scope.all<Operation>()) (void)attribution.actor_of(change_behind(operation));
    for (const auto& [key, action] : scope.all<Action>()) (void)attribution.actor_of(action.cause);
    for (const auto& [key, finding] : scope.all<Finding>()) {
      for (const Sequence seq : finding.evidence) (void)attribution.actor_of(seq);
    }
  }
  return events;
}

Base base_for_pruning(const StoreReading& reading, Head last, const Base& earlier) {
  const State state = load_base(reading, last.seq);
  Base base = make_base(reading, last, state);
  std::set<Sequence> more = events_behind(reading, state);
  add_lasting_events(reading, last, earlier, more);
  LogReader log{reading};
  for (const Sequence seq : more) {
    if (seq <= last.seq) base.events.emplace(seq, log.record(seq).leaf);
  }
  return base;
}

}  // namespace poolbook
