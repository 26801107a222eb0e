#include "model/wall_clock.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace poolbook {
namespace {

// A server reads the time every few seconds. A longer wait means that the machine was frozen or restored, which is a
// step like any other.
constexpr std::chrono::hours longest_counted_wait{1};
// The Date header has whole seconds, so each reading of one clock differs a little.
constexpr std::chrono::seconds cluster_time_jitter{2};

bool clocks_agree(Timestamp one, Timestamp other) { return std::chrono::abs(one - other) <= clock_tolerance; }

ClockGuard::Reading read_machine_clocks() {
  return {std::chrono::floor<Duration>(std::chrono::system_clock::now()),
          std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch())};
}

struct LockedGuard {
  std::unique_lock<std::mutex> lock;
  ClockGuard& guard;
};

LockedGuard process_guard() {
  static std::mutex mutex;
  static ClockGuard guard{read_machine_clocks()};
  return {std::unique_lock{mutex}, guard};
}

}  // namespace

Timestamp ClockGuard::now(Reading reading) {
  count_time(reading.monotonic);
  const Timestamp system = reading.system;
  const Timestamp own = own_start_ + elapsed_;
  const Timestamp cluster = cluster_start_.value_or(own_start_) + elapsed_;
  if (clocks_agree(system, cluster) || (!cluster_start_ && has_step_lasted(system))) {
    own_start_ = system - elapsed_;
    step_.reset();
    return system;
  }
  if (cluster_start_ && clocks_agree(own, cluster)) return own;
  std::optional<Timestamp> earliest;
  for (const Timestamp time : {own, cluster, system}) {
    if (!is_behind_log(time)) earliest = std::min(earliest.value_or(time), time);
  }
  return earliest.value_or(cluster);
}

Duration ClockGuard::system_error(Reading reading) {
  const Timestamp told = now(reading);
  const Timestamp other = cluster_start_ ? *cluster_start_ + elapsed_ : told;
  return clocks_agree(reading.system, other) ? Duration{} : reading.system - other;
}

void ClockGuard::note_cluster_time(Timestamp time, Reading reading) {
  count_time(reading.monotonic);
  const Timestamp start = time - elapsed_;
  if (!cluster_start_ || std::chrono::abs(start - *cluster_start_) > cluster_time_jitter) cluster_start_ = start;
}

void ClockGuard::count_time(Duration monotonic) {
  const Duration passed = monotonic - std::exchange(last_monotonic_, monotonic);
  if (Duration{} < passed && passed <= longest_counted_wait) elapsed_ += passed;
}

bool ClockGuard::has_step_lasted(Timestamp system) {
  if (!step_ || !clocks_agree(step_->system_start + elapsed_, system)) step_ = Step{system - elapsed_, elapsed_};
  return elapsed_ - step_->seen_at >= believe_step_after && !is_behind_log(system);
}

Timestamp wall_time() {
  const LockedGuard held = process_guard();
  return held.guard.now(read_machine_clocks());
}

Duration system_clock_error() {
  const LockedGuard held = process_guard();
  return held.guard.system_error(read_machine_clocks());
}

void note_cluster_time(Timestamp time) {
  const LockedGuard held = process_guard();
  held.guard.note_cluster_time(time, read_machine_clocks());
}

void note_log_clock(Timestamp clock) { process_guard().guard.note_log_clock(clock); }

}  // namespace poolbook
