#pragma once

#include <map>
#include <optional>
#include <vector>

#include "audit/signing_files.h"
#include "replica/bucket.h"

namespace poolbook {

// Checks the checkpoints in a run of segments against the log that those segments make.
class CheckpointCheck {
 public:
  // `reading` ends before the run, and `kept` is its checkpoint. Keeps a reference to `reading`.
  CheckpointCheck(const ReadSnapshot& reading, std::optional<LastSigned> kept, const std::vector<StoredSegment>& run);

  // Takes each event after the reading's head.
  void add(const Event& event, const Digest& leaf);
  // Returns the newest checkpoint, if it is newer than the kept one. Throws InputError if any does not fit.
  [[nodiscard]] std::optional<LastSigned> finish();

 private:
  const ReadSnapshot& reading_;
  std::optional<LastSigned> kept_;
  std::vector<LastSigned> published_;
  std::map<std::uint64_t, std::optional<Digest>> roots_;  // At their sizes.
  RunningRoot tree_;
  std::vector<VerifierKey> logged_keys_;
};

}  // namespace poolbook
