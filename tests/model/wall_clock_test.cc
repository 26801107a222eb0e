#include "model/wall_clock.h"

#include <gtest/gtest.h>

namespace poolbook {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::days far{500};

// A machine whose system clock is off by `error`.
struct GuardedMachine {
  explicit GuardedMachine(Duration initial_error = {}) : error(initial_error) { guard.note_log_clock(truth - 24h); }

  [[nodiscard]] ClockGuard::Reading reading() const { return {truth + error, monotonic}; }
  void hear_cluster(Duration its_error = {}) { guard.note_cluster_time(truth + its_error, reading()); }
  // How far the guard is from the truth after that long.
  Duration off_after(Duration time = {}) {
    for (; time > Duration{}; time -= 5s) {
      truth += 5s;
      monotonic += 5s;
      (void)guard.now(reading());
    }
    return guard.now(reading()) - truth;
  }

  Timestamp truth = *parse_time("2026-03-01T12:00:00Z");
  Duration monotonic = 1h;
  Duration error;
  ClockGuard guard{reading()};
};

TEST(ClockGuard, FollowsSmallCorrections) {
  GuardedMachine machine;
  machine.error = 3s;
  EXPECT_EQ(machine.off_after(), 3s);
  EXPECT_EQ(machine.guard.system_error(machine.reading()), 0s);
}

TEST(ClockGuard, BelievesAStepAheadOnlyOnceItHasLasted) {
  GuardedMachine machine;
  machine.error = 4min;
  EXPECT_EQ(machine.off_after(9min), 0s);
  machine.error = far;
  EXPECT_EQ(machine.off_after(9min), 0s);
  EXPECT_EQ(machine.off_after(2min), far);
}

TEST(ClockGuard, NeverBelievesAStepThatTheClusterContradicts) {
  for (const Duration step : {Duration{far}, Duration{-far}, Duration{-1min}}) {
    GuardedMachine machine;
    machine.hear_cluster();
    machine.error = step;
    EXPECT_EQ(machine.off_after(3h), 0s);
    EXPECT_EQ(machine.guard.system_error(machine.reading()), step);
  }
}

TEST(ClockGuard, NeverFollowsAStepToBehindTheLog) {
  GuardedMachine machine;
  machine.error = -far;
  EXPECT_EQ(machine.off_after(3h), 0s);
}

TEST(ClockGuard, TakesTheCorrectionOfAClockThatStartedWrongAtOnce) {
  for (const Duration error : {Duration{far}, Duration{-far}}) {
    GuardedMachine corrected{error};
    corrected.error = {};
    EXPECT_EQ(corrected.off_after(), 0s);
    GuardedMachine told{error};
    told.hear_cluster();
    EXPECT_EQ(told.off_after(1h), 0s);
  }
}

TEST(ClockGuard, IsNotMovedByAClusterWhoseClockIsWrong) {
  for (const Duration error : {Duration{far}, Duration{-far}}) {
    GuardedMachine machine;
    machine.hear_cluster(error);
    EXPECT_EQ(machine.off_after(1h), 0s);
  }
}

TEST(ClockGuard, GoesOnAfterASuspendOnceTheClusterConfirmsIt) {
  GuardedMachine machine;
  machine.hear_cluster();
  machine.truth += 3h;
  EXPECT_EQ(machine.off_after(), -3h);
  machine.hear_cluster();
  EXPECT_EQ(machine.off_after(), 0s);
}

}  // namespace
}  // namespace poolbook
