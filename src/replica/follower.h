#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "audit/erasure/check.h"
#include "recorder/indexer.h"
#include "replica/bucket.h"
#include "store/log/log.h"

namespace poolbook {

class CheckpointCheck;

// Brings a cache up to the bucket's end. It takes a segment only if that follows the one before by its hash, each
// event has its own hash or is as an erasure left it, and the checkpoint in it has the root of those events. Not
// thread-safe, and nothing else may append to the store while it lasts. Throws StoreError, and can then be asked again.
class Follower {
 public:
  Follower(Store& store, Bucket& bucket) : store_(store), bucket_(bucket) {}

  // Returns whether there was anything new.
  bool catch_up(const std::stop_token& stop = {});

  // The newest segment, without its records. Unset if the bucket is empty, or has not answered yet.
  [[nodiscard]] const std::optional<Segment>& last() const { return last_; }
  // Only holds the cache's last segment against the bucket's, as `catch_up` does first.
  void find_own_place();

 private:
  void apply(const std::vector<StoredSegment>& run);
  void store_records(const std::vector<StoredSegment>& run);
  void index_records(Sequence last, CheckpointCheck& checkpoints, Batch& batch);

  Store& store_;
  Bucket& bucket_;
  std::optional<Segment> last_;
  std::optional<Indexer> indexer_;  // Unset while it may be out of step with the store.
  LogReader::Kept last_versions_;
  ErasureCheck erasures_;
};

}  // namespace poolbook
