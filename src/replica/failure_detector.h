#pragma once

#include <optional>
#include <string>

#include "replica/bucket.h"
#include "replica/lease.h"

namespace poolbook {

// Detects that the writer has failed, by its signs of life: a segment, a renewed Lease, or a keepalive in the bucket.
// It goes by when it sees each change, never by a time that the writer states, so clocks may differ. Not thread-safe.
class FailureDetector {
 public:
  // `lease` may be null.
  FailureDetector(Bucket& bucket, const WriterLease* lease) : bucket_(bucket), lease_(lease) {}

  // Restarts the timeout. Call it also while the bucket cannot be read, since the writer cannot be heard then.
  void restart() { heard_at_ = std::chrono::steady_clock::now(); }
  // Returns whether the writer has given no sign of life for `timeout`. Throws BucketError.
  [[nodiscard]] bool has_timed_out(Duration timeout);

  // Returns when the writer is last known to have written to the bucket. A renewed Lease does not count.
  [[nodiscard]] Instant wrote_at() const { return wrote_at_; }
  // Notes what the writer dated `written_at`, and which was not there yet at `absent_at`.
  void note_write(Timestamp written_at, Instant absent_at);
  // Reads the keepalive if one is due. Throws BucketError.
  void listen(Duration timeout);

 private:
  // Returns whether the keepalive has changed since it was last read.
  bool read_keepalive();

  Bucket& bucket_;
  const WriterLease* lease_;
  std::optional<std::string> keepalive_;
  Instant heard_at_ = std::chrono::steady_clock::now();
  Instant listened_at_ = Instant::min();
  Instant wrote_at_ = Instant::min();
};

}  // namespace poolbook
