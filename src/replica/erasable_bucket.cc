#include "replica/erasable_bucket.h"

#include <algorithm>
#include <ranges>

#include "audit/erasure/rewrite.h"
#include "replica/bases.h"
#include "store/log/cache.h"
#include "store/log/erasure_state.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

constexpr std::size_t segments_searched_at_once = 1024;

std::span<const Sequence> seqs_within(const Segment& segment, std::span<const Sequence> seqs) {
  return {std::ranges::upper_bound(seqs, segment.after()), std::ranges::upper_bound(seqs, segment.last)};
}

// A hold's reason is in a cursor too. Returns whether any was altered.
bool alter_cursors(std::vector<Cursor>& cursors, const Alteration& alteration) {
  bool has_changed = false;
  for (Cursor& cursor : cursors) {
    if (cursor.key == holds_cursor && alteration.apply(cursor.value)) has_changed = true;
  }
  return has_changed;
}

// Its events are held against the log's, which an earlier erasure that was cut short may have altered already.
bool alter_base(BucketBase& content, const ReadSnapshot& snapshot, const ErasurePlan& plan) {
  bool has_changed = alter_cursors(content.cursors, plan.alteration);
  Alteration of_scopes = plan.alteration;
  LogReader log{snapshot};
  for (std::string& part : content.parts) {
    BaseRecords records = decode_base_part(part);
    for (auto& [seq, bytes] : records) {
      if (!holds_event(snapshot, seq)) continue;
      const Record logged = log.record(seq);
      if (!logged.envelope.erased && !plan.events.contains(seq)) continue;
      Record kept = decode_record(seq, bytes);
      const Event as_kept{kept.envelope, std::make_shared<const std::string>(std::move(kept.payload))};
      if (const std::optional<AlteredEvent> found = plan.alteration.apply(as_kept)) of_scopes.add_copies(found->copies);
      const std::string altered = whole_record(plan, log.unpack(logged), logged.leaf);
      has_changed = std::exchange(bytes, altered) != altered || has_changed;
    }
    part = encode_base_part(records);
  }
  return of_scopes.apply(content.base.scopes) || has_changed;
}

}  // namespace

ReadSnapshot ErasableBucket::read() {
  if (copy_) {
    copy_->catch_up();
  } else {
    copy_.emplace(bucket_, Timestamp{});
  }
  return copy_->store().read();
}

// The bases go last: a segment may hold a difference from one of their events.
void ErasableBucket::rewrite(const ErasurePlan& plan) {
  const ReadSnapshot snapshot = read();
  rewrite_segments(snapshot, plan);
  for (const BaseName& name : bucket_.bases()) {
    BucketBase content = fetch_base(bucket_, name).content;
    if (alter_base(content, snapshot, plan)) bucket_.replace_base(name, sealed_base(content, cache_.read(), signer_));
  }
  const Sequence last = last_erasure(snapshot, ErasureStep::logged);
  bucket_.note_rewritten(last);
  writer_.store({.items = {erasure_cursor(ErasureStep::rewritten, last)}});
}

void ErasableBucket::rewrite_segments(const ReadSnapshot& snapshot, const ErasurePlan& plan) {
  const std::vector<Sequence> seqs = records_to_rewrite(snapshot, plan);
  std::vector<std::uint64_t> numbers;
  for (std::uint64_t next = 1; next <= cache_position(snapshot)->segment.number;) {
    std::vector<StoredSegment> run = bucket_.segments(next, segments_searched_at_once);
    if (run.empty()) run.push_back(bucket_.required_segment(next));
    next += run.size();
    for (auto& [id, segment] : run) {
      if (!seqs_within(segment, seqs).empty() || alter_cursors(segment.cursors, plan.alteration))
        numbers.push_back(id.number);
    }
  }
  for (const std::uint64_t number : std::views::reverse(numbers)) {
    auto [id, segment] = bucket_.required_segment(number);
    const std::span<const Sequence> own = seqs_within(segment, seqs);
    for (auto seq = own.begin(); std::string & record : rewritten_records(snapshot, plan, own))
      segment.records.at((seq++)->value - segment.after().value - 1) = std::move(record);
    (void)alter_cursors(segment.cursors, plan.alteration);
    segment.original_hash = id.hash;
    bucket_.replace(segment);
  }
}

std::vector<LockedObject> ErasableBucket::remove_old_versions() {
  std::vector<LockedObject> locked;
  if (last_erasure(cache_.read(), ErasureStep::logged) == Sequence{}) return locked;
  for (const aws::ObjectVersion& old : bucket_.replaced_versions()) {
    if (std::optional<LockedObject> kept = bucket_.remove_version(old)) locked.push_back(std::move(*kept));
  }
  return locked;
}

}  // namespace poolbook
