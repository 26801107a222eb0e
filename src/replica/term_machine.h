#pragma once

#include <cstdint>
#include <string>

#include "model/system.h"

namespace poolbook {

struct TermStatus {
  Instant ready_at;  // The earliest time for the next commit, which the bucket's rate limit sets.
  Instant last_segment_at;
  std::string failure;     // Empty while the writer can write.
  bool is_fenced = false;  // The failure is that another process has added a segment.
};

// Decides whether a writer may add a segment, and whether it is still the writer. The first failure ends the term: the
// segment may be there, or another's, and only following the bucket tells. It does no I/O and reads no clock.
class TermMachine {
 public:
  // The term starts after `last_segment`. Over time it is ready for no more than one segment in each `interval`.
  TermMachine(std::uint64_t last_segment, Duration interval) : next_segment_(last_segment + 1), interval_(interval) {}

  [[nodiscard]] std::uint64_t next_segment() const { return next_segment_; }
  [[nodiscard]] const TermStatus& status() const { return status_; }

  // Returns whether the next segment may be uploaded. If so, report the outcome with one of the three calls below
  // before the next upload begins.
  [[nodiscard]] bool begin_upload(Instant now);
  // The bucket and the cache both have the segment, so its events may be acknowledged.
  void on_stored(Instant now);
  void on_taken();
  void on_fault(std::string reason);

  enum class Verdict {
    still_writer,
    look_again,  // The segment may be our own. Wait for any upload to end, and look for the next segment then.
    over,
  };
  // Reports whether the log reaches segment `number`, which was the next when the look began. Uploads may overlap it.
  [[nodiscard]] Verdict on_looked_for(std::uint64_t number, bool exists);

 private:
  std::uint64_t next_segment_;
  Duration interval_;
  bool is_uploading_ = false;
  TermStatus status_;
};

}  // namespace poolbook
