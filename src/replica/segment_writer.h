#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "recorder/pause.h"
#include "replica/bucket.h"

namespace poolbook {

struct Deposed : StoreError {
  Deposed() : StoreError("another process has become the writer") {}
};

// Commits to the bucket, and then to its cache. After one failure it writes no more: the segment may be there, or
// another's, and only following the bucket tells. Thread-safe. Throws StoreError.
class SegmentWriter {
 public:
  // Takes over by adding a segment. Over time it is ready for no more than one in each `interval`.
  SegmentWriter(Store& store, Bucket& bucket, Author author, Duration interval);

  void commit(Batch& batch);
  // The next segment carries it.
  void offer_checkpoint(const std::string& checkpoint);
  // Adds a segment if a checkpoint has waited too long for one.
  void carry_checkpoint();
  // Adds a last segment, which lets a standby take over at once.
  void resign();
  // Fails if another has added a segment.
  void check_still_writer();

  // When the next commit is welcome.
  [[nodiscard]] Instant ready_at() const;
  [[nodiscard]] Instant last_segment_at() const;
  // Empty while it can write.
  [[nodiscard]] std::string failure() const;
  // Whether that failure is another's segment.
  [[nodiscard]] bool was_deposed() const;

 private:
  void append(Segment segment, Batch& batch);
  void append_empty(bool resigns);
  void note_failure(const std::exception& fault);

  Store& store_;
  Bucket& bucket_;
  const Author author_;
  const Duration interval_;

  std::mutex committing_;
  mutable std::mutex mutex_;  // For what follows. It is never held while the bucket is asked.
  std::string failure_;
  bool was_deposed_ = false;
  std::string offered_;
  std::string carried_;
  Instant offered_at_;
  Instant last_segment_at_;
  Instant ready_at_;
};

}  // namespace poolbook
