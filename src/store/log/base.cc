#include "store/log/base.h"

#include <algorithm>

#include "model/errors.h"
#include "store/entries.h"
#include "store/index/event_index.h"
#include "store/keys.h"
#include "store/log/log.h"
#include "store/log/tree.h"

namespace poolbook {

Digest Base::hash() const {
  Sha256 all;
  all.update(Key{}.add(last.seq).add(last.clock).add(scopes.size()).add(events.size()));
  for (const Digest& subtree : frontier) all.update(bytes_of(subtree));
  for (const auto& [name, bytes] : scopes) all.update(bytes_of(digest_of_parts({name, bytes})));
  for (const auto& [seq, leaf] : events) all.update(bytes_of(leaf));
  return all.finish();
}

Base make_base(const ReadSnapshot& snapshot, Head last, const State& state) {
  Base base{.last = last, .frontier = frontier_at(snapshot, last.seq.value)};
  LogReader log{snapshot};
  for (const auto& [name, scope] : state.scopes()) {
    base.scopes.emplace(name, encode_scope(scope));
    for (const auto& [key, presence] : scope.all<Presence>()) {
      const std::optional<VersionEntry> version = version_until(snapshot, presence.id, last.seq);
      if (!version) throw StoreError("the index of versions is damaged, so run 'poolbook rebuild'");
      base.events.emplace(version->seq, log.record(version->seq).leaf);
    }
  }
  return base;
}

void put_base(Batch& batch, const Base& base) {
  const Sequence floor = base.last.seq;
  std::string hashes;
  for (const Digest& subtree : base.frontier) hashes += bytes_of(subtree);
  batch.put(Family::meta, base_key(floor, BasePart::frontier), hashes);
  index_frontier(batch, floor.value, base.frontier);
  for (const auto& [name, bytes] : base.scopes)
    batch.put(Family::meta, base_key(floor, BasePart::scope).raw(name), bytes);
}

void put_base_event(Batch& batch, Sequence floor, const Event& event, const Digest& leaf) {
  batch.put(Family::meta, base_key(floor, BasePart::event).add(event.envelope.seq),
            encode_record({.envelope = event.envelope, .leaf = leaf, .payload = *event.data}));
}

Base read_base(const ReadSnapshot& snapshot) {
  Base base{.last = snapshot.floor()};
  const Sequence floor = base.last.seq;
  const std::string hashes = snapshot.get(Family::meta, base_key(floor, BasePart::frontier)).value_or("");
  for (std::size_t at = 0; at + sizeof(Digest) <= hashes.size(); at += sizeof(Digest)) {
    std::copy_n(hashes.data() + at, sizeof(Digest), base.frontier.emplace_back().begin());
  }
  for (const auto& [name, bytes] : snapshot.scan(Family::meta, base_key(floor, BasePart::scope)))
    base.scopes.emplace(name, bytes);
  for (const auto& [key, record] : snapshot.scan(Family::meta, base_key(floor, BasePart::event)))
    base.events.emplace(sequence_in(key), decode_record(sequence_in(key), record).leaf);
  return base;
}

}  // namespace poolbook
