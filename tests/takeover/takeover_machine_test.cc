// The decisions that the simulation reaches seldom or never.

#include "replica/takeover_machine.h"

#include <gtest/gtest.h>

namespace poolbook {
namespace {

using namespace std::chrono_literals;
using Machine = TakeoverMachine;

Clocks at(Duration time) { return {Instant{time}, Timestamp{time}}; }

// Runs a round of following on a bucket that answers at once and never changes. Returns `claim` or `rest`.
TakeoverStep follow(Machine& machine, Duration time, Machine::LastSegment last, bool has_hole = false) {
  TakeoverStep step = machine.begin_round({}, false, at(time));
  while (step != TakeoverStep::claim && step != TakeoverStep::rest) {
    if (step == TakeoverStep::catch_up) {
      step = machine.on(Machine::CaughtUp{.last = last}, at(time));
    } else if (step == TakeoverStep::read_keepalive) {
      step = machine.on(Machine::KeepaliveRead{}, at(time));
    } else if (step == TakeoverStep::check_for_hole && has_hole) {
      step = machine.on(Machine::Failed{}, at(time));
    } else {
      step = machine.on(Machine::Done{}, at(time));
    }
  }
  return step;
}

constexpr Machine::Settings standby{.interval = 1s, .timeout = 15s};

TEST(TakeoverMachine, GoesByTheWritersTimeout) {
  Machine machine{standby, {}};
  for (const Duration time : {0s, 15s, 59s}) EXPECT_EQ(follow(machine, time, {.timeout = 60s}), TakeoverStep::rest);
  EXPECT_EQ(follow(machine, 60s, {.timeout = 60s}), TakeoverStep::claim);
}

TEST(TakeoverMachine, DoesNotCountTheTimeInWhichItCouldNotListen) {
  Machine machine{standby, {}};
  EXPECT_EQ(follow(machine, 0s, {.timeout = 15s}), TakeoverStep::rest);
  EXPECT_EQ(machine.begin_round({}, false, at(10s)), TakeoverStep::catch_up);
  EXPECT_EQ(machine.on(Machine::Failed{}, at(10s)), TakeoverStep::rest);
  EXPECT_EQ(follow(machine, 24s, {.timeout = 15s}), TakeoverStep::rest);
  EXPECT_EQ(follow(machine, 25s, {.timeout = 15s}), TakeoverStep::claim);
}

TEST(TakeoverMachine, DoesNotTakeItsFirstReadingOfTheKeepaliveForSilence) {
  Machine paused{standby, {}};
  EXPECT_EQ(follow(paused, 60s, {.timeout = 15s}), TakeoverStep::rest);
  EXPECT_EQ(follow(paused, 69s, {.timeout = 15s}), TakeoverStep::rest);
  EXPECT_EQ(follow(paused, 70s, {.timeout = 15s}), TakeoverStep::claim);
}

TEST(TakeoverMachine, WaitsAgainAfterItWasFencedEvenIfItCannotFindTheOthersSegment) {
  Machine machine{standby, {}};
  EXPECT_EQ(follow(machine, 0s, {.timeout = 15s}), TakeoverStep::rest);
  ASSERT_EQ(follow(machine, 15s, {.timeout = 15s}), TakeoverStep::claim);
  EXPECT_EQ(machine.on(Machine::Claimed{true}, at(15s)), TakeoverStep::start_writing);
  EXPECT_EQ(machine.on(Machine::Done{}, at(15s)), TakeoverStep::rest);
  const TermStatus fenced{.failure = "another has taken over", .is_fenced = true};
  EXPECT_EQ(machine.begin_round(fenced, false, at(60s)), TakeoverStep::stop_writing);
  EXPECT_EQ(machine.on(Machine::Stopped{fenced}, at(60s)), TakeoverStep::change_id);
  EXPECT_EQ(follow(machine, 74s, {.timeout = 15s}), TakeoverStep::rest);
  EXPECT_EQ(follow(machine, 75s, {.timeout = 15s}), TakeoverStep::claim);
}

TEST(TermMachine, WritesNothingAfterAFault) {
  TermMachine term{0, 1s};
  ASSERT_TRUE(term.begin_upload({}));
  term.on_fault("no answer");
  EXPECT_FALSE(term.begin_upload({}));
  EXPECT_EQ(term.on_looked_for(1, false), TermMachine::Verdict::over);
}

TEST(TakeoverMachine, NeverFillsAHoleThatCameSinceItsLastCheck) {
  Machine machine{standby, {}};
  EXPECT_EQ(follow(machine, 0s, {.timeout = 15s}), TakeoverStep::rest);
  EXPECT_EQ(follow(machine, 1s, {.resigns = true}, true), TakeoverStep::rest);
  EXPECT_EQ(follow(machine, 2s, {.resigns = true}), TakeoverStep::claim);
}

TEST(TakeoverMachine, ClaimsAtOnceIfToldToButNeverDuringAMove) {
  Machine machine{{.takes_over_at_once = true, .interval = 1s, .timeout = 15s}, {}};
  for (const Duration time : {0h, 1h}) EXPECT_EQ(follow(machine, time, {.is_moving = true}), TakeoverStep::rest);
  EXPECT_EQ(follow(machine, 1h, {.timeout = 24h}), TakeoverStep::claim);
}

}  // namespace
}  // namespace poolbook
