#include "replica/follower.h"

#include <fmt/core.h>

#include "codec/line.h"
#include "replica/checkpoint_check.h"
#include "store/keys.h"
#include "store/log/cache.h"

namespace poolbook {
namespace {

constexpr std::size_t longest_run = 1024;  // Of segments that are fetched and committed together.

Event checked_event(LogReader& log, Record record, Timestamp clock) {
  const Digest leaf = record.leaf;
  Event event = log.unpack(std::move(record));
  const std::uint64_t seq = event.envelope.seq.value;
  if (!has_leaf(event, leaf))
    throw InputError(fmt::format("event {} does not have the hash that is stored with it", seq));
  if (event.envelope.time < clock) throw InputError(fmt::format("the time goes back at event {}", seq));
  return event;
}

}  // namespace

bool Follower::catch_up(const std::stop_token& stop) {
  if (!last_) {
    recall_unexplained_marks();
    find_own_place();
  }
  for (std::size_t count = 1; !stop.stop_requested(); count = std::min(2 * count, longest_run)) {
    std::vector<StoredSegment> run = bucket_.segments(cache_position(store_.read())->segment.number + 1, count);
    if (run.empty()) {
      // An erasure is logged before it alters anything, so by the log's end each has come.
      if (const std::optional<Sequence> seq = erasures_.first_unexplained()) {
        throw BucketDamage(
            fmt::format("event {} of {} is marked as altered, but no erasure left it so", seq->value, bucket_.url()));
      }
      return count > 1;
    }
    try {
      apply(run);
    } catch (const InputError& flaw) {
      const std::uint64_t first = run.front().id.number;
      throw BucketDamage(fmt::format("{} of {} cannot be taken: {}",
                                     run.size() == 1 ? fmt::format("segment {}", first)
                                                     : fmt::format("segments {} to {}", first, run.back().id.number),
                                     bucket_.url(), flaw.what()));
    }
    last_ = std::move(run.back().segment);
    last_->records = std::vector<std::string>{};
  }
  return true;
}

// Events are stored before the erasure that explains their marks has come, and a restart must not excuse them.
void Follower::recall_unexplained_marks() {
  const ReadSnapshot reading = store_.read();
  const std::string first = reading.cursor(unexplained_mark_cursor_key);
  if (first.empty()) return;
  LogReader log{reading};
  for (Sequence seq = std::max(Sequence{std::stoull(first)}, reading.floor().seq.next()); seq <= reading.head().seq;
       seq = seq.next())
    erasures_.add(log.event(seq));
}

void Follower::find_own_place() {
  const CachePosition position = *cache_position(store_.read());
  if (position.segment.number == 0) return;
  std::optional<StoredSegment> own = bucket_.segment(position.segment.number);
  if (!own || own->id != position.segment) {
    throw BucketDamage(fmt::format(
        "{} has the log of {} up to segment {}, but {} has {} segment of that number: it is "
        "another log, or has lost its end",
        store_.directory().string(), position.bucket, position.segment.number, bucket_.url(), own ? "another" : "no"));
  }
  last_ = std::move(own->segment);
  last_->records = std::vector<std::string>{};
}

void Follower::apply(const std::vector<StoredSegment>& run) try {
  store_records(run);
  const ReadSnapshot reading = store_.read();
  CheckpointCheck checkpoints{reading, read_last_signed(store_.directory()), run};
  Batch batch = store_.batch();
  index_records(run.back().segment.last, checkpoints, batch);
  const std::optional<LastSigned> newest = checkpoints.finish();

  for (const auto& [id, segment] : run) {
    for (const auto& [key, value] : segment.cursors) put_cursor(batch, key, value);
  }
  const std::optional<Sequence> unexplained = erasures_.first_unexplained();
  put_cursor(batch, unexplained_mark_cursor_key, unexplained ? std::to_string(unexplained->value) : "");
  CachePosition position = *cache_position(reading);
  position.segment = run.back().id;
  put_cache_position(batch, position);
  store_.commit(batch);
  if (newest) SigningFiles{store_.directory()}.keep_if_newer(*newest);
} catch (...) {
  indexer_.reset();
  last_versions_ = {};  // They may be of events that were refused.
  throw;
}

// They count for nothing until the head has moved. Until then they are there for later versions to be read against.
void Follower::store_records(const std::vector<StoredSegment>& run) {
  const ReadSnapshot reading = store_.read();
  SegmentId previous = cache_position(reading)->segment;
  Sequence stored = reading.head().seq;
  Batch batch = store_.batch();
  for (const auto& [id, segment] : run) {
    if (segment.previous != previous)
      throw InputError(fmt::format("segment {} follows another than the one before it", id.number));
    // Only the first after a base can start before the head.
    if (segment.after() > stored || segment.last < stored ||
        (segment.after() < stored && stored != reading.floor().seq)) {
      throw InputError(fmt::format("segment {} starts after event {}, but the log here ends at {}", id.number,
                                   segment.after().value, stored.value));
    }
    for (; stored < segment.last; stored = stored.next())
      batch.put(Family::log, Key{}.add(stored.next()), segment.records[stored.value - segment.after().value]);
    previous = id;
  }
  if (!batch.empty()) store_.commit(batch);
}

void Follower::index_records(Sequence last, CheckpointCheck& checkpoints, Batch& batch) {
  const ReadSnapshot reading = store_.read();
  if (last == reading.head().seq) return;
  if (!indexer_) indexer_.emplace(reading, reading.head());
  LogReader log{reading};
  log.adopt(std::move(last_versions_));
  while (indexer_->head().seq < last) {
    Record record = log.record(indexer_->head().seq.next());
    const Digest leaf = record.leaf;
    const Event event = checked_event(log, std::move(record), indexer_->head().clock);
    checkpoints.add(event, leaf);
    erasures_.add(event);
    indexer_->follow(event, leaf, batch);
  }
  indexer_->finish(reading, batch);
  put_head(batch, indexer_->head());
  last_versions_ = std::move(log).release();
}

}  // namespace poolbook
