#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "audit/erasure/check.h"
#include "audit/signing_files.h"
#include "recorder/indexer.h"
#include "replica/bucket.h"
#include "store/log/log.h"

namespace poolbook {

// Brings a cache up to the bucket's end. It takes a segment only if hashes link it to its neighbours, each event
// has its own hash or is marked as altered, and its checkpoint has the root of those events. An erasure comes later in
// the log than the events that it altered, so a mark that none explains is found only at the log's end, and from then
// on every call fails. Not thread-safe, and nothing else may append to the store meanwhile. Throws StoreError, and can
// then be called again.
class Follower {
 public:
  Follower(Store& store, Bucket& bucket) : store_(store), bucket_(bucket) {}

  // Returns whether there was anything new.
  bool catch_up(const std::stop_token& stop = {});
  // Returns whether the bucket has pruned what comes next, so that the cache must be started again.
  [[nodiscard]] bool is_overtaken() const { return is_overtaken_; }

  // Returns the newest segment without its records, or nothing if the bucket is empty or has not answered yet.
  [[nodiscard]] const std::optional<Segment>& last() const { return last_; }
  // Checks that the cache's last segment is the bucket's segment of that number, as `catch_up` does first.
  // Throws BucketPruned if the bucket no longer has it.
  void check_position();

 private:
  bool take_new_segments(const std::stop_token& stop);
  void refuse_if_of_another_log();
  void recall_unexplained_marks();
  // Moves that many segments from `fetched` into the cache.
  void take_first(std::size_t count, std::vector<StoredSegment>& fetched);
  void apply(std::span<const StoredSegment> run);
  void store_records(std::span<const StoredSegment> run);
  // Returns the newest checkpoint of the run, if it is newer than the kept one.
  [[nodiscard]] std::optional<LastSigned> index_records(std::span<const StoredSegment> run, Batch& batch);

  Store& store_;
  Bucket& bucket_;
  bool is_overtaken_ = false;
  std::optional<Segment> last_;
  std::optional<Indexer> indexer_;  // Unset while it may be out of step with the store.
  LogReader::Kept last_versions_;
  ErasureCheck erasures_;
};

}  // namespace poolbook
