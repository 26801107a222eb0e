#include "store/event_index.h"

#include "store/keys.h"

namespace poolbook {
namespace {

// With a billion events, the chance that two share an identity is below one in 10^11.
constexpr std::size_t identity_bytes = 12;

}  // namespace

void index_event(Batch& batch, const Envelope& envelope, const Change& change, const Placement& placement,
                 Timestamp clock) {
  const Sequence seq = envelope.seq;
  if (envelope.time != clock || seq == Sequence{1})
    batch.put(Family::index, Key{Section::time}.add(envelope.time), Key{}.add(seq));
  if (const auto* version = std::get_if<Version>(&change); version != nullptr && !envelope.superseded) {
    batch.put(Family::index, Key{Section::version}.add(version->id).add(seq), placement.cluster);
  }
  if (!placement.pool.empty()) batch.put(Family::index, Key{Section::pool}.name(placement.pool).add(seq));
  if (!placement.cluster.empty()) batch.put(Family::index, Key{Section::cluster}.name(placement.cluster).add(seq));
}

Sequence last_event_before(const StoreReading& reading, Timestamp time) {
  if (time > reading.head().clock) return reading.head().seq;
  Scan times = reading.scan(Family::index, Key{Section::time});
  return times.seek(Key{}.add(time)) ? Sequence{number_in(times.value()) - 1} : reading.head().seq;
}

Sequence last_event_until(const StoreReading& reading, Timestamp time) {
  return time >= reading.head().clock ? reading.head().seq : last_event_before(reading, time + Duration{1});
}

std::optional<VersionEntry> version_until(const StoreReading& reading, const ObjectId& id, Sequence seq) {
  Scan versions = reading.scan(Family::index, Key{Section::version}.add(id));
  if (!versions.seek_back(Key{}.add(seq))) return std::nullopt;
  return VersionEntry{sequence_in(versions.key()), std::string{versions.value()}};
}

Scan scan_pool_events(const StoreReading& reading, std::string_view pool) {
  return reading.scan(Family::index, Key{Section::pool}.name(pool));
}

Scan scan_cluster_events(const StoreReading& reading, std::string_view cluster) {
  return reading.scan(Family::index, Key{Section::cluster}.name(cluster));
}

Identity identity_from(const Digest& digest) { return Identity{bytes_of(digest).substr(0, identity_bytes)}; }

void index_identity(Batch& batch, const Identity& identity) { batch.put(Family::identities, identity); }

bool has_identity(const StoreReading& reading, const Identity& identity) {
  return reading.get(Family::identities, identity).has_value();
}

}  // namespace poolbook
