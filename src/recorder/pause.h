#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "model/time.h"

namespace poolbook {

// For waits, which a step of the wall clock must not change.
using Instant = std::chrono::steady_clock::time_point;

// Sleeps. Returns false if it was stopped first.
inline bool pause(Duration time, const std::stop_token& stop) {
  std::mutex unshared;
  std::unique_lock lock{unshared};
  std::condition_variable_any{}.wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace poolbook
