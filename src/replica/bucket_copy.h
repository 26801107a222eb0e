#pragma once

#include "audit/verify.h"
#include "replica/bucket.h"
#include "replica/follower.h"
#include "store/temporary_directory.h"

namespace poolbook {

// A bucket's log as it is now, in a temporary store, for a command to work on. It only reads the bucket.
class BucketCopy {
 public:
  // Has all events from `since` on, at least. Throws StoreError, also if there is no log.
  BucketCopy(Bucket& bucket, Timestamp since);

  [[nodiscard]] Store& store() { return store_; }
  // Fetches what has been logged since.
  void catch_up() { follower_.catch_up(); }

 private:
  TemporaryDirectory directory_;
  Store store_{directory_.path(), Store::Mode::create_or_write};
  Follower follower_;
};

// Like verify_store, of every segment and base. Throws BucketError.
[[nodiscard]] Report verify_bucket(Bucket& bucket, const Anchors& anchors);

}  // namespace poolbook
