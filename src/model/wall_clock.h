#pragma once

// What stands behind wall_time(). The log's clock never goes back and retention counts from it, so it must not follow
// a system clock that is wrong.

#include <optional>

#include "model/time.h"

namespace poolbook {

// Clocks that differ by no more than this agree.
inline constexpr std::chrono::seconds clock_tolerance{15};

// Tells the time from three clocks: the system's, its own count of the time that has passed since it last believed the
// system's, and the management cluster's. Two that agree with each other decide, unless the cluster's is earlier than
// both. In doubt it takes the earliest that is not behind the log, since only an error in that direction can be undone.
// It reads no clock itself. Not thread-safe.
class ClockGuard {
 public:
  // The machine's two clocks at one moment.
  struct Reading {
    Timestamp system;
    Duration monotonic{};
  };

  // Without the cluster's time, a step of the system's clock is believed once it has stood this long.
  static constexpr std::chrono::minutes believe_step_after{10};

  explicit ClockGuard(Reading first) : last_monotonic_(first.monotonic), own_start_(first.system) {}

  [[nodiscard]] Timestamp now(Reading reading);
  // How far the system's clock is ahead of the cluster's, or else of `now`. Zero while they agree.
  [[nodiscard]] Duration system_error(Reading reading);

  void note_cluster_time(Timestamp time, Reading reading);
  void note_log_clock(Timestamp clock) { log_clock_ = clock; }

 private:
  struct Step {
    Timestamp system_start;  // As `own_start_`, by the system's clock.
    Duration seen_at{};
  };

  void count_time(Duration monotonic);
  [[nodiscard]] bool has_step_lasted(Timestamp system);
  [[nodiscard]] bool is_behind_log(Timestamp time) const { return time + clock_tolerance < log_clock_; }

  Duration last_monotonic_;
  Duration elapsed_{};
  // Each clock is kept as what it would have shown when `elapsed_` was zero.
  Timestamp own_start_;
  std::optional<Timestamp> cluster_start_;
  std::optional<Step> step_;
  Timestamp log_clock_;
};

// The process has one guard, as the machine has one clock. These are its methods, and are thread-safe.
[[nodiscard]] Duration system_clock_error();
void note_cluster_time(Timestamp time);
void note_log_clock(Timestamp clock);

}  // namespace poolbook
