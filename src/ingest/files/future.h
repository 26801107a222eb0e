#pragma once

// Keeps a wrong date in a file from taking the log's clock into the future.

#include "ingest/files/entry.h"

namespace poolbook {

// Returns whether the time is further ahead than a sender's clock may be off by.
[[nodiscard]] bool is_in_future(Timestamp time, const ReadContext& context);

// Follows the entries of one file that have times of their own.
class FutureGuard {
 public:
  // Throws InputError for state from the future. The exception is an export of a log whose clock had slipped: its lines
  // say when they were received, and are dated by that.
  void check(Entry& entry, const ReadContext& context);

 private:
  Timestamp previous_;
};

}  // namespace poolbook
