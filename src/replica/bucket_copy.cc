#include "replica/bucket_copy.h"

#include <fmt/core.h>

#include <algorithm>

#include "replica/bases.h"
#include "store/log/cache.h"
#include "store/log/tree.h"

namespace poolbook {
namespace {

bool is_logs_key(const VerifierKey& key, const Store& store) {
  const std::optional<LastSigned> last = read_last_signed(store.directory());
  const auto names_it = [&](const KeyChange& change) { return change.key == key || change.previous == key; };
  return (last && last->key == key) || std::ranges::any_of(key_changes(store.read()), names_it);
}

void check_base_against_log(Bucket& bucket, const BaseName& name, const Store& store) {
  const auto [content, checkpoint] = fetch_base(bucket, name);
  const auto refuse = [&](std::string_view why) {
    throw BucketDamage(fmt::format("the base at event {} {}", name.last.value, why));
  };
  if (!is_logs_key(checkpoint.key, store)) refuse("is signed by a key that the log never had");
  const ReadSnapshot snapshot = store.read();
  if (std::max(name.last.value, checkpoint.tree.size) > snapshot.head().seq.value)
    refuse("knows of events that the log has lost");
  if (content.base.frontier != frontier_at(snapshot, name.last.value)) refuse("is of another log");
}

}  // namespace

BucketCopy::BucketCopy(Bucket& bucket, Timestamp since) : follower_(store_, bucket) {
  start_cache(store_, bucket, since);
  follower_.catch_up();
  bucket.check_for_hole(cache_position(store_.read())->segment.number);
  if (!follower_.last()) throw BucketError(fmt::format("{} holds no log of poolbook's", bucket.url()), false);
  if (follower_.last()->is_moving)
    throw BucketError(fmt::format("a store has not finished moving into {}", bucket.url()), false);
}

Report verify_bucket(Bucket& bucket, const TrustAnchors& anchors) try {
  const std::vector<BaseName> bases = bucket.bases();  // First, or one could be of more than is then read.
  BucketCopy copy{bucket, Timestamp{}};
  for (const BaseName& name : bases) check_base_against_log(bucket, name, copy.store());
  copy.store().write(erase_cache_position);
  Report report = verify_store(copy.store().directory(), anchors);
  report.subject = "bucket";
  return report;
} catch (const BucketDamage& damage) {
  return {.subject = "bucket", .has_keys = !anchors.keys.empty(), .damage = {{damage.what()}}};
}

}  // namespace poolbook
