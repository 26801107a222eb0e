#pragma once

// Who writes a bucket's log: the protocol of one process, without any I/O, clock or thread. It works in rounds. The
// driver begins a round, takes each step that it is given and reports the result, until it is told to rest.
//
//   following ──▶ claimed ──▶ writing ──▶ following
//
// A claim is an empty segment with the next number. Only that segment decides who writes, so a wrong judgement of
// silence costs a takeover, and never an event. TermMachine decides about a writer's segments, which other threads
// upload, and UploadMachine about each upload.

#include <optional>
#include <string>

#include "replica/failure_detector.h"
#include "replica/term_machine.h"

namespace poolbook {

// The result of a step is `Done` unless another is named. Any step may end in `Failed`.
enum class TakeoverStep {
  prove_bucket,    // Check that the store honours conditional writes.
  catch_up,        // Bring the cache to the bucket's end: `CaughtUp`.
  check_for_hole,  // Fail if the next segment is missing though later ones are there.
  read_keepalive,  // `KeepaliveRead`.
  claim,           // Start a TermMachine, upload its first segment, and change the token: `Claimed`.
  start_writing,
  publish_checkpoint,
  check_still_writer,  // Fail unless the TermMachine says so.
  renew_lease,
  write_keepalive,
  stop_writing,  // Stop the sources, and store what is queued: `Stopped`.
  resign,        // Upload a last segment, which lets a standby take over at once.
  change_id,     // Give the cache a new ID.
  rest,          // The round is over. Begin the next after `between_rounds`.
};

class TakeoverMachine {
 public:
  struct Settings {
    bool read_only = false;
    bool takes_over_at_once = false;
    Duration interval{};
    Duration timeout{};  // Of this process as a writer. A standby goes by the writer's.
  };

  struct LastSegment {
    bool is_own = false;  // Its author has the ID of this cache.
    bool resigns = false;
    bool is_moving = false;
    Timestamp written_at;
    Duration timeout{};
  };

  // The results that the driver reports back.
  struct Done {};
  struct Failed {};
  struct CaughtUp {
    bool has_new_segments = false;
    std::optional<LastSegment> last;  // Unset if the bucket is empty.
    Instant lease_heard_at;           // When another process was last seen to have renewed the Lease.
  };
  struct KeepaliveRead {
    std::string text;
  };
  struct Claimed {
    bool has_won = false;
  };
  struct Stopped {
    TermStatus term;
  };

  TakeoverMachine(Settings settings, Instant now);

  [[nodiscard]] Duration between_rounds() const;
  // `term` and `must_fetch_again`, which says that an erasure has outdated the cache, matter only to a writer.
  [[nodiscard]] TakeoverStep begin_round(const TermStatus& term, bool must_fetch_again, Clocks now);
  // Begins the last round, in which a writer resigns. A follower's round may be left unfinished for it.
  [[nodiscard]] TakeoverStep begin_last_round(Clocks now);

  [[nodiscard]] TakeoverStep on(Done done, Clocks now);
  [[nodiscard]] TakeoverStep on(Failed failed, Clocks now);
  [[nodiscard]] TakeoverStep on(const CaughtUp& caught_up, Clocks now);
  [[nodiscard]] TakeoverStep on(const KeepaliveRead& keepalive, Clocks now);
  [[nodiscard]] TakeoverStep on(Claimed claimed, Clocks now);
  [[nodiscard]] TakeoverStep on(const Stopped& stopped, Clocks now);

  // Returns when this process last knew that it had all of the bucket's log.
  [[nodiscard]] Instant current_at() const { return current_at_; }
  // Returns when the last look for new segments began, of those that came to an end.
  [[nodiscard]] Instant asked_at() const { return asked_at_; }
  // Returns when another writer is last known to have written to the bucket, or long ago if there is none.
  [[nodiscard]] Instant writer_wrote_at() const;
  // Returns whether the bucket has kept this process waiting for so long that it counts as lost.
  [[nodiscard]] bool is_waiting_for_bucket(Instant now) const;
  // Returns whether this process follows, and has not heard of a writer lately. That comes well before a takeover.
  [[nodiscard]] bool misses_writer(Instant now) const;

 private:
  enum class Phase { following, claimed, writing };

  TakeoverStep take(TakeoverStep step, Clocks now);
  TakeoverStep follow(Clocks now);
  TakeoverStep listen(Clocks now);
  TakeoverStep end_following(bool is_writer_silent, Clocks now);
  [[nodiscard]] bool has_writer() const { return last_ && !last_->resigns; }
  [[nodiscard]] bool may_claim() const { return !settings_.read_only && !(last_ && last_->is_moving); }

  Settings settings_;
  Phase phase_ = Phase::following;
  TakeoverStep step_ = TakeoverStep::rest;
  Instant step_began_at_;
  bool is_stopping_ = false;
  bool has_proved_bucket_ = false;
  bool needs_new_id_ = false;

  FailureDetector detector_;
  std::optional<LastSegment> last_;
  Instant asking_at_ = Instant::min();  // As `asked_at_`, for the present round.
  Instant asked_at_ = Instant::min();
  Instant current_at_;
  Instant check_for_hole_at_ = Instant::min();
  bool is_about_to_claim_ = false;

  Instant confirmed_at_;                  // When the bucket was last known to be ours, and showed a sign of our life.
  std::optional<Instant> confirming_at_;  // Set in a round that is due to do both.
};

}  // namespace poolbook
