#include "audit/erasure/rewrite.h"

#include <algorithm>

#include "store/bulk_writer.h"
#include "store/keys.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

constexpr std::size_t records_per_commit = 128;

}  // namespace

std::vector<Sequence> records_to_rewrite(const ReadSnapshot& snapshot, const ErasurePlan& plan) {
  std::vector<Sequence> seqs;
  if (plan.events.empty()) return seqs;
  LogReader log{snapshot};
  for (Sequence seq = std::max(plan.events.begin()->first, snapshot.floor().seq.next()); seq <= snapshot.head().seq;
       seq = seq.next()) {
    const Record record = log.record(seq);
    if (plan.events.contains(seq) || (record.depth != 0 && plan.events.contains(record.previous))) seqs.push_back(seq);
  }
  return seqs;
}

std::vector<std::string> rewritten_records(const ReadSnapshot& snapshot, const ErasurePlan& plan,
                                           std::span<const Sequence> seqs) {
  std::vector<std::string> records;
  LogReader log{snapshot};
  for (const Sequence seq : seqs) {
    const Record record = log.record(seq);
    records.push_back(whole_record(plan, log.unpack(record), record.leaf, record.previous));
  }
  return records;
}

std::string whole_record(const ErasurePlan& plan, Event event, const Digest& leaf, Sequence previous) {
  if (const auto planned = plan.events.find(event.envelope.seq); planned != plan.events.end()) {
    if (std::optional<AlteredEvent> altered = plan.alteration.apply(event)) event = std::move(altered->event);
    event.envelope.erased = Erased{.by = planned->second.erasure, .leaf = leaf};
  }
  return encode_record({.envelope = event.envelope, .leaf = leaf, .previous = previous, .payload = *event.data});
}

void rewrite_store(Store& store, const ErasurePlan& plan) {
  const ReadSnapshot snapshot = store.read();
  const Sequence floor = snapshot.floor().seq;
  // The base comes first, since a second try would not learn of the values that are gone from the events.
  if (plan.base) store.write([&](Batch& batch) { put_base(batch, *plan.base); });
  const std::vector<Sequence> seqs = records_to_rewrite(snapshot, plan);
  for (std::span left{seqs}; !left.empty();) {
    const std::span newest = left.last(std::min(left.size(), records_per_commit));
    Batch batch = store.batch();
    for (auto seq = newest.begin(); const std::string& record : rewritten_records(snapshot, plan, newest))
      batch.put(Family::log, Key{}.add(*seq++), record);
    store.commit(batch);
    left = left.first(left.size() - newest.size());
  }
  BulkWriter writer{store};
  LogReader log{snapshot};
  for (auto kept = plan.events.begin(); kept != plan.events.upper_bound(floor); ++kept) {
    const Sequence seq = kept->first;
    writer.next().put(Family::meta, base_key(floor, BasePart::event).add(seq),
                      whole_record(plan, log.event(seq), log.record(seq).leaf));
  }
  writer.finish();
}

}  // namespace poolbook
