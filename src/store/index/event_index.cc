#include "store/index/event_index.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "store/index/index.h"
#include "store/index/merged_scan.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

// With a billion events, the chance that two share an identity is below one in 10^11.
constexpr std::size_t identity_bytes = 12;
constexpr std::uint64_t events_between_times = 32;

Origin origin_of_time(std::string_view key, std::string_view value) {
  return {seq_ends_key(key, value).seq, key.substr(0, 1)};
}

Origin origin_of_identity(std::string_view /*key*/, std::string_view value) {
  return {sequence_in(std::string(number_bytes - std::min(value.size(), number_bytes), '\0') += value)};
}

// time, seq: for every 32nd event, how much earlier each event since the last such one was
constexpr Section time_section{Family::lookup, 't', origin_of_time};
// object, seq: the object's cluster
constexpr Section version_section{Family::index, 'v', seq_ends_key};
// cluster, seq: the cluster
constexpr Section removal_section{Family::index, 'z', seq_ends_key};
// identity: seq
constexpr Section identity_section{Family::identities, 0, origin_of_identity};

class EventIndex final : public Index {
 public:
  [[nodiscard]] std::vector<Section> sections() const override {
    return {time_section, version_section, removal_section, identity_section};
  }

  void add_event(const IndexedEvent& event, Batch& batch) override {
    add_time(event.envelope, batch);
    add_version_and_identity(event, batch);
    const auto* version = std::get_if<Version>(&event.change);
    if (version == nullptr || event.object == nullptr || event.envelope.superseded || !shows_removal(*version)) return;
    const std::string cluster = event.placement.cluster.text();
    batch.put(Family::index, removal_section.key().name(cluster).add(event.envelope.seq), cluster);
  }

  void seed_event(const IndexedEvent& kept, const State& /*state*/, Batch& batch) const override {
    add_version_and_identity(kept, batch);
  }

 private:
  static void add_version_and_identity(const IndexedEvent& event, Batch& batch) {
    const Sequence seq = event.envelope.seq;
    if (event.object != nullptr && !event.envelope.superseded)
      batch.put(Family::index, version_section.key().add(*event.object).add(seq), event.placement.cluster.text());
    if (event.identity) index_identity(batch, *event.identity, seq);
  }

  void add_time(const Envelope& envelope, Batch& batch) {
    if (std::exchange(last_, envelope.seq).next() != envelope.seq) times_.clear();
    times_.push_back(envelope.time);
    if (envelope.seq.value % events_between_times != 0) return;
    Key ages;
    for (const Timestamp time : std::views::reverse(times_))
      ages.add(static_cast<std::uint64_t>((envelope.time - time).count()));
    batch.put(Family::lookup, time_section.key().add(envelope.time).add(envelope.seq), ages);
    times_.erase(times_.begin(), times_.end() - 1);
  }

  Sequence last_;
  std::vector<Timestamp> times_;  // Of an unbroken run of events that ends with `last_`.
};

}  // namespace

std::unique_ptr<Index> make_event_index() { return std::make_unique<EventIndex>(); }

Sequence last_event_before(const ReadSnapshot& snapshot, Timestamp time) {
  if (time > snapshot.head().clock) return snapshot.head().seq;
  Scan times = snapshot.scan(Family::lookup, time_section.key());
  if (times.seek(Key{}.add(time))) {
    const Timestamp newest = time_in(times.key());
    Sequence seq = sequence_in(times.key().substr(number_bytes));
    for (std::string_view ages = times.value(); !ages.empty(); ages.remove_prefix(number_bytes), --seq.value) {
      if (newest - Duration{number_in(ages)} < time) return std::max(seq, snapshot.floor().seq);
    }
  }
  // The log has the times since the last key, and those that a writer which had just started did not know.
  Sequence last = times.seek_back(Key{}.add(time)) ? sequence_in(times.key().substr(number_bytes)) : Sequence{};
  LogReader log{snapshot};
  last = std::max(last, snapshot.floor().seq);
  while (last < snapshot.head().seq && log.record(log.following(last)).envelope.time < time) last = log.following(last);
  return last;
}

Sequence last_event_until(const ReadSnapshot& snapshot, Timestamp time) {
  return time >= snapshot.head().clock ? snapshot.head().seq : last_event_before(snapshot, time + Duration{1});
}

std::optional<VersionEntry> version_until(const ReadSnapshot& snapshot, const ObjectId& id, Sequence seq) {
  Scan versions = snapshot.scan(Family::index, version_section.key().add(id));
  if (!versions.seek_back(Key{}.add(seq)) || !holds_event(snapshot, sequence_in(versions.key()))) return std::nullopt;
  return VersionEntry{sequence_in(versions.key()), ClusterId::from_text(versions.value())};
}

std::vector<std::pair<std::string, std::string>> recorded_kinds(const ReadSnapshot& snapshot, std::string_view source,
                                                                const Visibility& visible) {
  std::vector<std::pair<std::string, std::string>> kinds;
  Scan versions = snapshot.scan(Family::index, version_section.key().name(source));
  for (bool found = versions.seek(""); found;) {
    const std::string_view key = versions.key();
    const std::string group{key.substr(0, key.find('\xff'))};
    const std::string_view rest = key.substr(group.size() + 1);
    const std::string kind{rest.substr(0, rest.find('\xff'))};
    const auto is_in = [&](const std::string& ns) {
      const Key start = Key{}.name(group).name(kind).name(ns);
      return versions.seek(start) && versions.key().starts_with(start);
    };
    if (visible.is_whole() || std::ranges::any_of(*visible.namespaces, is_in)) kinds.emplace_back(group, kind);
    // Every object has a name, so this is past them all.
    found = versions.seek(Key{}.name(group).name(kind).name("").name(""));
  }
  return kinds;
}

std::string versions_prefix(std::string_view source) { return version_section.key().name(source).string(); }

bool shows_removal(const Version& version) {
  if (const auto* node = std::get_if<Node>(&version.facts)) return version.deleted || node->meta.deleting_since;
  const auto* machine = std::get_if<Machine>(&version.facts);
  return machine != nullptr && (version.deleted || machine->meta.deleting_since);
}

std::string removals_prefix() { return removal_section.key().string(); }

std::vector<std::string> recorded_sources(const ReadSnapshot& snapshot) {
  return names_under(snapshot, version_section.key());
}

Identity identity_from(const Digest& digest) { return Identity{bytes_of(digest).substr(0, identity_bytes)}; }

// There is one for every event, so the seq goes without its leading zeros.
void index_identity(Batch& batch, const Identity& identity, Sequence seq) {
  const std::string number = Key{}.add(seq).string();
  batch.put(Family::identities, identity, number.substr(std::min(number.find_first_not_of('\0'), number.size())));
}

bool has_identity(const ReadSnapshot& snapshot, const Identity& identity) {
  return snapshot.get(Family::identities, identity).has_value();
}

}  // namespace poolbook
