#include "replica/bases.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ranges>

#include "model/limits.h"
#include "recorder/indexer.h"
#include "recorder/pruning.h"
#include "store/bulk_writer.h"
#include "store/keys.h"
#include "store/log/cache.h"
#include "store/log/erasure_state.h"
#include "store/log/log.h"

namespace poolbook {
namespace {

constexpr std::string_view base_statement = "bucket base";
constexpr std::size_t base_part_bytes = 4 * mebibyte;
constexpr std::uint64_t events_as_a_segment = 10;

std::string statement_of(std::string_view base) { return hash_text(sha256(base)) + '\n'; }

void for_each_record(const BucketBase& base, const std::function<void(Record)>& visit) {
  for (const std::string& part : base.parts) {
    for (const auto& [seq, bytes] : decode_base_part(part)) visit(decode_record(seq, bytes));
  }
}

std::optional<BaseName> choose_base(Bucket& bucket, Timestamp since) {
  const std::vector<BaseName> bases = bucket.bases();
  for (const BaseName& name : std::views::reverse(bases)) {
    if (name.next_time < since) return name;
  }
  // A store that was pruned before it moved in starts with one.
  const std::optional<StoredSegment> first = bucket.segment(1);
  if (!first || first->segment.after() == Sequence{}) return std::nullopt;
  if (bases.empty())
    throw BucketDamage(fmt::format("the base that the log in {} starts with is missing", bucket.url()));
  return bases.front();
}

// The last commit makes it count, so one that is cut short can be done again.
void put_bucket_base(Store& store, const BucketBase& content, const CachePosition& position) {
  const Head last = content.base.last;
  BulkWriter writer{store};
  put_base(writer.next(), content.base);
  for_each_record(content, [&](Record record) {
    const Event event{record.envelope, std::make_shared<const std::string>(std::move(record.payload))};
    put_base_event(writer.next(), last.seq, event, record.leaf);
  });
  Batch& batch = writer.next();
  for (const auto& [key, value] : content.cursors) put_cursor(batch, key, value);
  const Cursor floor = floor_cursor({last});
  put_cursor(batch, floor.key, floor.value);
  put_head(batch, last);
  put_cache_position(batch, position);
  writer.finish();
}

}  // namespace

SignedBase fetch_base(Bucket& bucket, const BaseName& name) {
  const std::string bytes = bucket.base(name);
  try {
    const SealedBase sealed = decode_sealed_base(bytes);
    LastSigned checkpoint = LastSigned::parse(sealed.checkpoint);
    const Note seal = Note::parse(sealed.seal);
    if (!seal.is_signed_by(checkpoint.key) || statement_body(seal.text, base_statement) != statement_of(sealed.base))
      throw InputError("it is not what was signed");
    BucketBase content = decode_bucket_base(sealed.base);
    if (content.base.last.seq != name.last) throw InputError("it is of another place in the log than its key says");
    return {std::move(content), std::move(checkpoint)};
  } catch (const std::runtime_error& flaw) {
    throw BucketDamage(
        fmt::format("the base at event {} of {} cannot be used: {}", name.last.value, bucket.url(), flaw.what()));
  }
}

std::string sealed_base(const BucketBase& content, const ReadSnapshot& reading, const Signer& signer) {
  const LastSigned checkpoint{signer.verifier_key(), Note::parse(signer.checkpoint(reading))};
  SealedBase sealed{.base = encode_bucket_base(content), .checkpoint = checkpoint.text()};
  sealed.seal = signer.sign_statement(base_statement, statement_of(sealed.base));
  return encode_sealed_base(sealed);
}

BaseName upload_base(const ReadSnapshot& reading, const Base& base, SegmentId segment, const Signer& signer,
                     Bucket& bucket) {
  BucketBase content{.base = base, .cursors = shared_cursors(reading), .segment = segment};
  LogReader log{reading};
  BaseRecords part;
  for (std::size_t bytes = 0; const auto& [seq, leaf] : base.events) {
    const Event event = LogReader{reading}.event(seq);
    bytes += (part[seq] = encode_record({.envelope = event.envelope, .leaf = leaf, .payload = *event.data})).size();
    if (bytes < base_part_bytes && seq != base.events.rbegin()->first) continue;
    content.parts.push_back(encode_base_part(std::exchange(part, {})));
    bytes = 0;
  }
  const BaseName name{base.last.seq, segment.number, log.record(base.last.seq.next()).envelope.time};
  bucket.add_base(name, sealed_base(content, reading, signer));
  return name;
}

void start_cache(Store& store, Bucket& bucket, Timestamp since, Sequence rewritten) {
  // Asked first: all that is fetched from here on is as that erasure left it.
  const Cursor applied = erasure_cursor(ErasureStep::applied, std::max(rewritten, bucket.last_rewritten()));
  const std::optional<BaseName> name = choose_base(bucket, since);
  CachePosition position = new_cache_position(bucket.url());
  store.clear();
  Batch first = store.batch();
  put_cursor(first, applied.key, applied.value);
  store.commit(first);
  if (name) {
    spdlog::info("starting from the base at event {}", name->last.value);
    const SignedBase base = fetch_base(bucket, *name);
    position.segment = base.content.segment;
    SigningFiles{store.directory()}.keep(base.checkpoint);
    put_bucket_base(store, base.content, position);
  } else {
    Batch batch = store.batch();
    put_cache_position(batch, position);
    store.commit(batch);
  }
  rebuild_indexes(store);
}

void BaseKeeper::add_if_due() {
  // A base from a cache that still has what is being erased would put that back into the bucket.
  const std::unique_lock upkeep{store_.upkeep(), std::try_to_lock};
  if (!upkeep || last_erasure(store_.read(), ErasureStep::logged) > last_erasure(store_.read(), ErasureStep::applied))
    return;
  if (!newest_) {
    const std::vector<BaseName> bases = bucket_.bases();
    newest_ = bases.empty() ? BaseName{} : bases.back();
  }
  const ReadSnapshot reading = store_.read();
  const std::uint64_t segment = cache_position(reading)->segment.number;
  const std::optional<Head> last = floor_before(reading, reading.head().clock);
  if (!last || last->seq <= newest_->last) return;
  if (last->seq.value - newest_->last.value + events_as_a_segment * (segment - newest_->segment) < events_between_)
    return;
  signer_.check_ready();
  const Base base = base_for_pruning(reading, *last, earlier_base(reading));
  newest_ = upload_base(reading, base, segment_before(last->seq.next(), segment), signer_, bucket_);
  spdlog::info("added a base at event {}", last->seq.value);
}

// So that the log is not read from its start each time.
Base BaseKeeper::earlier_base(const ReadSnapshot& reading) {
  if (newest_->last <= reading.floor().seq) return read_base(reading);
  BucketBase content = fetch_base(bucket_, *newest_).content;
  for_each_record(content, [&](const Record& record) { content.base.events[record.envelope.seq] = record.leaf; });
  return std::move(content.base);
}

SegmentId BaseKeeper::segment_before(Sequence seq, std::uint64_t newest) {
  const std::uint64_t holder = *std::ranges::partition_point(
      std::views::iota(newest_->segment + 1, newest + 1),
      [&](std::uint64_t number) { return bucket_.required_segment(number).segment.last < seq; });
  return bucket_.required_segment(holder).segment.previous;
}

}  // namespace poolbook
