#include "replica/segment_writer.h"

#include <algorithm>

#include "store/log/cache.h"

namespace poolbook {

SegmentWriter::SegmentWriter(Store& store, Bucket& bucket, Author author, Duration interval)
    : store_(store),
      bucket_(bucket),
      author_(std::move(author)),
      interval_(interval),
      term_(cache_position(store.read())->segment.number, interval) {
  append_empty(false);
  bucket_.change_token();
}

void SegmentWriter::commit(Batch& batch) {
  std::unique_lock lock{committing_};
  Segment segment = segment_of(batch, store_.read().head().seq);
  if (!segment.records.empty() || !segment.cursors.empty()) return append(std::move(segment), batch);
  lock.unlock();
  check_still_writer();
  store_.commit(batch);
}

void SegmentWriter::append_empty(bool resigns) {
  const std::scoped_lock lock{committing_};
  Batch batch = store_.batch();
  append({.last = store_.read().head().seq, .resigns = resigns}, batch);
}

void SegmentWriter::append(Segment segment, Batch& batch) {
  CachePosition position = *cache_position(store_.read());
  segment.previous = position.segment;
  segment.author = author_;
  segment.written_at = wall_time();
  {
    const std::scoped_lock lock{mutex_};
    if (!term_.begin_upload(std::chrono::steady_clock::now())) throw_failure();
    if (offered_ != carried_) segment.checkpoint = carried_ = offered_;
  }
  std::optional<SegmentId> id;
  try {
    id = bucket_.append(segment);
    if (id) {
      position.segment = *id;
      put_cache_position(batch, position);
      store_.commit(batch);
    }
  } catch (const std::exception& fault) {
    const std::scoped_lock lock{mutex_};
    term_.on_fault(fault.what());
    throw;
  }
  const std::scoped_lock lock{mutex_};
  if (id) return term_.on_stored(std::chrono::steady_clock::now());
  term_.on_taken();
  throw_failure();
}

void SegmentWriter::offer_checkpoint(const std::string& checkpoint) {
  const std::scoped_lock lock{mutex_};
  if (offered_ == carried_) offered_at_ = std::chrono::steady_clock::now();
  offered_ = checkpoint;
}

void SegmentWriter::carry_checkpoint() {
  {
    const std::scoped_lock lock{mutex_};
    // The first names the log's key, which a standby must know before anything is signed with it.
    const Instant due = std::max(offered_at_, term_.status().ready_at) + interval_;
    if (offered_ == carried_ || (!carried_.empty() && std::chrono::steady_clock::now() < due)) return;
  }
  append_empty(false);
}

void SegmentWriter::resign() { append_empty(true); }

void SegmentWriter::check_still_writer() {
  std::unique_lock lock{mutex_};
  while (true) {
    const std::uint64_t number = term_.next_segment();
    lock.unlock();
    const bool exists = bucket_.goes_on_after(number - 1);
    lock.lock();
    const TermMachine::Verdict verdict = term_.on_looked_for(number, exists);
    if (verdict == TermMachine::Verdict::still_writer) return;
    if (verdict == TermMachine::Verdict::over) throw_failure();
    lock.unlock();
    const std::scoped_lock no_upload{committing_};
    lock.lock();
  }
}

void SegmentWriter::throw_failure() const {
  if (term_.status().is_fenced) throw Deposed{term_.status().failure};
  throw StoreError{term_.status().failure};
}

TermStatus SegmentWriter::status() const {
  const std::scoped_lock lock{mutex_};
  return term_.status();
}

}  // namespace poolbook
