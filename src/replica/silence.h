#pragma once

#include <optional>
#include <string>

#include "replica/bucket.h"
#include "replica/lease.h"

namespace poolbook {

// Listens for the writer's signs of life: a segment, a renewed Lease, or a heartbeat in the bucket. A takeover goes by
// when it sees each change, never by a time that the writer states, so clocks may differ. Not thread-safe.
class Silence {
 public:
  // `lease` may be null.
  Silence(Bucket& bucket, const WriterLease* lease) : bucket_(bucket), lease_(lease) {}

  // Call this too while the bucket cannot be read, as the writer cannot be heard then.
  void restart() { heard_at_ = std::chrono::steady_clock::now(); }
  // Throws BucketError.
  [[nodiscard]] bool has_lasted(Duration patience);

  // When the writer is last known to have written to the bucket. A Lease does not count: it says nothing of that.
  [[nodiscard]] Instant wrote_at() const { return wrote_at_; }
  // Notes what the writer dated `written_at`, and which was not there yet at `absent_at`.
  void note_write(Timestamp written_at, Instant absent_at);
  // Reads the heartbeat if one is due. Throws BucketError.
  void listen(Duration patience);

 private:
  // Returns whether it has changed since it was last read.
  bool read_heartbeat();

  Bucket& bucket_;
  const WriterLease* lease_;
  std::optional<std::string> heartbeat_;
  Instant heard_at_ = std::chrono::steady_clock::now();
  Instant listened_at_ = Instant::min();
  Instant wrote_at_ = Instant::min();
};

}  // namespace poolbook
