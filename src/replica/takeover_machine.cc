#include "replica/takeover_machine.h"

#include <algorithm>
#include <stdexcept>

namespace poolbook {
namespace {

constexpr int intervals_between_hole_checks = 300;
constexpr std::chrono::seconds allowance_for_answer{3};  // Beyond this, a bucket that is silent counts as lost.

}  // namespace

TakeoverMachine::TakeoverMachine(Settings settings, Instant now)
    : settings_(settings), detector_(now), current_at_(now) {}

Duration TakeoverMachine::between_rounds() const { return std::min(settings_.interval, settings_.timeout / 12); }

TakeoverStep TakeoverMachine::begin_round(const TermStatus& term, bool must_fetch_again, Clocks now) {
  if (phase_ == Phase::following) return follow(now);
  if (phase_ == Phase::claimed || !term.failure.empty() || must_fetch_again)
    return take(TakeoverStep::stop_writing, now);
  confirmed_at_ = std::max(confirmed_at_, term.last_segment_at);
  return take(TakeoverStep::publish_checkpoint, now);
}

TakeoverStep TakeoverMachine::begin_last_round(Clocks now) {
  is_stopping_ = true;
  return take(phase_ == Phase::following ? TakeoverStep::rest : TakeoverStep::stop_writing, now);
}

TakeoverStep TakeoverMachine::on(Done /*done*/, Clocks now) {
  switch (step_) {
    case TakeoverStep::prove_bucket: has_proved_bucket_ = true; return follow(now);
    case TakeoverStep::check_for_hole:
      check_for_hole_at_ = now.steady + intervals_between_hole_checks * settings_.interval;
      return is_about_to_claim_ ? take(TakeoverStep::claim, now) : listen(now);
    case TakeoverStep::start_writing:
      phase_ = Phase::writing;
      current_at_ = now.steady;
      return take(TakeoverStep::rest, now);
    case TakeoverStep::publish_checkpoint:
      confirming_at_ = now.steady >= confirmed_at_ + settings_.timeout / 3 ? std::optional{now.steady} : std::nullopt;
      return take(confirming_at_ ? TakeoverStep::check_still_writer : TakeoverStep::renew_lease, now);
    case TakeoverStep::check_still_writer: return take(TakeoverStep::renew_lease, now);
    case TakeoverStep::renew_lease:
      // Even with a Lease: a standby that cannot read it has lost the cluster, and is the last that should take over.
      if (confirming_at_) return take(TakeoverStep::write_keepalive, now);
      current_at_ = confirmed_at_;
      return take(TakeoverStep::rest, now);
    case TakeoverStep::write_keepalive:
      current_at_ = confirmed_at_ = *confirming_at_;
      return take(TakeoverStep::rest, now);
    case TakeoverStep::resign: return follow(now);
    case TakeoverStep::change_id: needs_new_id_ = false; return follow(now);
    default: throw std::logic_error("this step of a takeover has another result");
  }
}

// The writer cannot be heard while the bucket cannot be read, so that time does not count as silence.
TakeoverStep TakeoverMachine::on(Failed /*failed*/, Clocks now) {
  detector_.restart(now.steady);
  return take(TakeoverStep::rest, now);
}

TakeoverStep TakeoverMachine::on(const CaughtUp& caught_up, Clocks now) {
  last_ = caught_up.last;
  asking_at_ = step_began_at_;
  if (caught_up.has_new_segments && last_) detector_.note_segment(last_->written_at, asked_at_, now);
  detector_.restart(caught_up.lease_heard_at);
  // A bucket that hung for us may have held up the writer too.
  if (now.steady - asking_at_ > settings_.timeout / 2) detector_.restart(now.steady);
  is_about_to_claim_ = false;
  return now.steady >= check_for_hole_at_ ? take(TakeoverStep::check_for_hole, now) : listen(now);
}

TakeoverStep TakeoverMachine::on(const KeepaliveRead& keepalive, Clocks now) {
  detector_.note_keepalive(keepalive.text, step_began_at_, last_->timeout, now);
  return end_following(detector_.has_timed_out(step_began_at_, last_->timeout), now);
}

TakeoverStep TakeoverMachine::on(Claimed claimed, Clocks now) {
  if (!claimed.has_won) return take(TakeoverStep::rest, now);
  phase_ = Phase::claimed;
  last_.reset();
  return take(TakeoverStep::start_writing, now);
}

TakeoverStep TakeoverMachine::on(const Stopped& stopped, Clocks now) {
  const bool resigns = phase_ == Phase::writing && stopped.term.failure.empty();
  phase_ = Phase::following;
  // The other may run on a copy of this directory, and each would take the other's segments for its own last ones.
  needs_new_id_ = stopped.term.is_fenced;
  detector_.restart(now.steady);  // A writer does not listen for others, so its term is no silence of theirs.
  return resigns ? take(TakeoverStep::resign, now) : follow(now);
}

TakeoverStep TakeoverMachine::take(TakeoverStep step, Clocks now) {
  step_began_at_ = now.steady;
  return step_ = step;
}

TakeoverStep TakeoverMachine::follow(Clocks now) {
  if (needs_new_id_) return take(TakeoverStep::change_id, now);
  if (is_stopping_) return take(TakeoverStep::rest, now);
  return take(settings_.read_only || has_proved_bucket_ ? TakeoverStep::catch_up : TakeoverStep::prove_bucket, now);
}

TakeoverStep TakeoverMachine::listen(Clocks now) {
  const bool must_read = has_writer() && (detector_.is_keepalive_due(now.steady, last_->timeout) ||
                                          (may_claim() && detector_.has_timed_out(now.steady, last_->timeout)));
  return must_read ? take(TakeoverStep::read_keepalive, now) : end_following(false, now);
}

TakeoverStep TakeoverMachine::end_following(bool is_writer_silent, Clocks now) {
  asked_at_ = asking_at_;
  current_at_ = now.steady;
  // A directory has one process at a time, so the one that wrote from this has gone.
  const bool is_vacant = !has_writer() || last_->is_own || is_writer_silent;
  is_about_to_claim_ = may_claim() && (is_vacant || settings_.takes_over_at_once);
  if (!is_about_to_claim_) return take(TakeoverStep::rest, now);
  check_for_hole_at_ = now.steady;  // To fill a hole would fork the log.
  return take(TakeoverStep::check_for_hole, now);
}

Instant TakeoverMachine::writer_wrote_at() const { return has_writer() ? detector_.wrote_at() : Instant::min(); }

// A writer with nothing to log touches the bucket only for its keepalive.
bool TakeoverMachine::is_waiting_for_bucket(Instant now) const {
  const Duration between_contacts = between_rounds() + (phase_ == Phase::writing ? settings_.timeout / 3 : Duration{});
  return now > current_at_ + between_contacts + allowance_for_answer;
}

bool TakeoverMachine::misses_writer(Instant now) const {
  if (phase_ == Phase::writing && step_ != TakeoverStep::stop_writing) return false;
  return !has_writer() || now > detector_.wrote_at() + last_->timeout / 2 + allowance_for_answer;
}

}  // namespace poolbook
