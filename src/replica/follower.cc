#include "replica/follower.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/key_change.h"
#include "codec/line.h"
#include "replica/bases.h"
#include "store/keys.h"
#include "store/log/cache.h"
#include "store/log/tree.h"

namespace poolbook {
namespace {

constexpr std::size_t longest_run = 1024;  // Of segments that are fetched and committed together.

void check_link(const StoredSegment& stored, const SegmentId& before) {
  if (stored.segment.previous != before)
    throw InputError(fmt::format("segment {} follows another than the one before it", stored.id.number));
}

// Checks the checkpoints in a run of segments against the log that those segments make.
class CheckpointCheck {
 public:
  // `snapshot` ends before the run, and `kept` is its checkpoint. Keeps a reference to `snapshot`.
  CheckpointCheck(const ReadSnapshot& snapshot, std::optional<LastSigned> kept, std::span<const StoredSegment> run)
      : snapshot_(snapshot),
        kept_(std::move(kept)),
        tree_(snapshot.head().seq.value, frontier_at(snapshot, snapshot.head().seq.value)) {
    for (const auto& [id, segment] : run) {
      if (!segment.checkpoint.empty()) roots_[published_.emplace_back(LastSigned::parse(segment.checkpoint)).tree.size];
    }
    for (const KeyChange& change : key_changes(snapshot)) logged_keys_.push_back(change.key);
  }

  // Takes each event after the snapshot's head.
  void add(const Event& event, const Digest& leaf) {
    if (event.envelope.type == EventType::settings_key)
      logged_keys_.push_back(KeyChange::read(JsonDocument{*event.data}.root()).key);
    tree_.append(leaf);
    if (const auto wanted = roots_.find(tree_.size()); wanted != roots_.end()) wanted->second = tree_.head().root;
  }

  // Returns the newest checkpoint, if it is newer than the kept one. Throws InputError if any does not fit.
  std::optional<LastSigned> finish() {
    std::optional<LastSigned> newest;
    for (const LastSigned& checkpoint : published_) {
      const auto& [size, root] = checkpoint.tree;
      if (size < snapshot_.floor().seq.value) continue;  // Its events are not here, and a later one covers them.
      if (root != (size <= snapshot_.head().seq.value ? hash_of_range(snapshot_, 0, size) : roots_.at(size)))
        throw InputError(fmt::format("the checkpoint of {} events has another root than those events", size));
      // A key that has signed no event yet binds nobody.
      const bool is_bound = kept_ && kept_->tree.size != 0;
      if (is_bound && size <= kept_->tree.size) continue;
      if (is_bound && checkpoint.key != kept_->key && std::ranges::count(logged_keys_, checkpoint.key) == 0) {
        throw InputError(fmt::format("the checkpoint of {} events is signed by {}, and no event hands on to that key",
                                     size, checkpoint.key.label()));
      }
      newest = kept_ = checkpoint;
    }
    return newest;
  }

 private:
  const ReadSnapshot& snapshot_;
  std::optional<LastSigned> kept_;
  std::vector<LastSigned> published_;
  std::map<std::uint64_t, std::optional<Digest>> roots_;  // At their sizes.
  RunningRoot tree_;
  std::vector<VerifierKey> logged_keys_;
};

}  // namespace

bool Follower::catch_up(const std::stop_token& stop) try {
  return take_new_segments(stop);
} catch (const BucketPruned&) {
  refuse_if_of_another_log();
  is_overtaken_ = true;
  return true;
}

// No hash links the cache to the bucket any more, so the log's name must show that it is not the last copy of another.
void Follower::refuse_if_of_another_log() {
  const std::optional<LastSigned> own = read_last_signed(store_.directory());
  const std::string origin = fetch_base(bucket_, bucket_.start().value()).checkpoint.key.name();
  if (cache_position(store_.read())->bucket != bucket_.url() || (own && own->key.name() != origin)) {
    throw BucketDamage(
        fmt::format("{} ends before the log in {} starts, and may be of another log: give an empty directory",
                    store_.directory().string(), bucket_.url()));
  }
}

bool Follower::take_new_segments(const std::stop_token& stop) {
  if (!last_) {
    recall_unexplained_marks();
    check_position();
  }
  // A deposed writer's upload into a hole fits the segment before it, and only the one after shows it up. So the newest
  // segment that has been fetched waits until the next has been looked for.
  std::vector<StoredSegment> fetched;
  for (std::size_t count = 1;; count = std::min(2 * count, longest_run)) {
    if (stop.stop_requested()) return true;
    const SegmentId last = fetched.empty() ? cache_position(store_.read())->segment : fetched.back().id;
    std::vector<StoredSegment> more = bucket_.segments(last.number + 1, count);
    if (more.empty()) break;
    std::ranges::move(more, std::back_inserter(fetched));
    take_first(fetched.size() - 1, fetched);
  }
  const bool has_new_segments = !fetched.empty();
  take_first(fetched.size(), fetched);
  // An erasure is logged before it alters anything, so by the log's end each has come.
  if (const std::optional<Sequence> seq = erasures_.first_unexplained()) {
    throw BucketDamage(
        fmt::format("event {} of {} is marked as altered, but no erasure left it so", seq->value, bucket_.url()));
  }
  return has_new_segments;
}

void Follower::take_first(std::size_t count, std::vector<StoredSegment>& fetched) {
  if (count == 0) return;
  const std::span<StoredSegment> run{fetched.data(), count};
  try {
    if (count < fetched.size()) check_link(fetched[count], run.back().id);
    apply(run);
  } catch (const InputError& flaw) {
    // An erasure drops the pruned events that share an object with later ones.
    if (store_.read().head().seq < bucket_.start().value_or(BaseName{}).last) throw BucketPruned(flaw.what());
    const std::uint64_t first = run.front().id.number;
    throw BucketDamage(fmt::format("{} of {} cannot be taken: {}",
                                   run.size() == 1 ? fmt::format("segment {}", first)
                                                   : fmt::format("segments {} to {}", first, run.back().id.number),
                                   bucket_.url(), flaw.what()));
  }
  last_ = std::move(run.back().segment);
  last_->records = std::vector<std::string>{};
  fetched.erase(fetched.begin(), fetched.begin() + static_cast<std::ptrdiff_t>(count));
}

// Events are stored before the erasure that explains their marks has come, and a restart must not excuse them.
void Follower::recall_unexplained_marks() {
  const ReadSnapshot snapshot = store_.read().without_interim();
  const std::string first = snapshot.cursor(unexplained_mark_cursor_key);
  if (first.empty()) return;
  LogReader log{snapshot};
  for (Sequence seq = std::max(Sequence{std::stoull(first)}, snapshot.floor().seq.next()); seq <= snapshot.head().seq;
       seq = seq.next())
    erasures_.add(log.event(seq));
}

void Follower::check_position() {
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

void Follower::apply(std::span<const StoredSegment> run) try {
  store_records(run);
  Batch batch = store_.batch(store_.read().index_set());
  const std::optional<LastSigned> newest = index_records(run, batch);
  for (const auto& [id, segment] : run) {
    for (const Cursor& cursor : segment.cursors) put_cursor(batch, cursor);
  }
  const std::optional<Sequence> unexplained = erasures_.first_unexplained();
  put_cursor(batch, {unexplained_mark_cursor_key, unexplained ? std::to_string(unexplained->value) : ""});
  CachePosition position = *cache_position(store_.read());
  position.segment = run.back().id;
  put_cache_position(batch, position);
  store_.commit(batch);
  if (newest) SigningFiles{store_.directory()}.keep_if_newer(*newest);
} catch (...) {
  indexer_.reset();
  last_versions_ = {};  // They may be of events that were refused.
  throw;
}

// Queries do not see these records until the head moves. They are stored first so that differences can be unpacked.
void Follower::store_records(std::span<const StoredSegment> run) {
  const ReadSnapshot snapshot = store_.read().without_interim();
  SegmentId previous = cache_position(snapshot)->segment;
  Sequence stored = snapshot.head().seq;
  Batch batch = store_.batch();
  for (const StoredSegment& each : run) {
    check_link(each, previous);
    const auto& [id, segment] = each;
    // Only the first after a base can start before the head.
    if (segment.after() > stored || segment.last < stored ||
        (segment.after() < stored && stored != snapshot.floor().seq)) {
      throw InputError(fmt::format("segment {} starts after event {}, but the log here ends at {}", id.number,
                                   segment.after().value, stored.value));
    }
    for (; stored < segment.last; stored = stored.next())
      batch.put(Family::log, Key{}.add(stored.next()), segment.records[stored.value - segment.after().value]);
    previous = id;
  }
  if (!batch.empty()) store_.commit(batch);
}

std::optional<LastSigned> Follower::index_records(std::span<const StoredSegment> run, Batch& batch) {
  const ReadSnapshot snapshot = store_.read();
  CheckpointCheck checkpoints{snapshot, read_last_signed(store_.directory()), run};
  const Sequence last = run.back().segment.last;
  if (last == snapshot.head().seq) return checkpoints.finish();
  if (!indexer_) indexer_.emplace(snapshot, snapshot.head());
  const ReadSnapshot whole = snapshot.without_interim();  // The writer's differences know no interim floor.
  LogReader log{whole};
  log.adopt(std::move(last_versions_));
  while (indexer_->head().seq < last) {
    const Sequence seq = indexer_->head().seq.next();
    Record record = log.record(seq);
    const Digest leaf = record.leaf;
    const Event event = log.unpack(std::move(record));
    if (!has_leaf(event, leaf))
      throw InputError(fmt::format("event {} does not have the hash that is stored with it", seq.value));
    if (event.envelope.time < indexer_->head().clock)
      throw InputError(fmt::format("the time goes back at event {}", seq.value));
    checkpoints.add(event, leaf);
    erasures_.add(event);
    indexer_->follow(event, leaf, batch);
  }
  indexer_->finish(snapshot, batch);
  put_head(batch, indexer_->head());
  last_versions_ = std::move(log).release();
  return checkpoints.finish();
}

}  // namespace poolbook
