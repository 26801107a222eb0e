#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "model/time.h"

namespace poolbook {

// Counts durations in buckets, as a Prometheus histogram does.
struct Histogram {
  static constexpr std::array bounds_in_seconds{0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0};

  std::array<std::uint64_t, bounds_in_seconds.size() + 1> counts{};  // Not cumulative. The last is of all beyond.
  Duration sum{};

  void add(Duration duration) {
    duration = std::max(duration, Duration{});  // The wall clock can be set back.
    const double seconds = std::chrono::duration<double>{duration}.count();
    ++counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds_in_seconds, seconds) -
                                      bounds_in_seconds.begin())];
    sum += duration;
  }
};

}  // namespace poolbook
