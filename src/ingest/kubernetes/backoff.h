#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <random>

#include "model/time.h"

namespace poolbook::kube {

// Waits that double from a quarter of a second to half a minute. The jitter keeps a fleet from retrying in step.
class Backoff {
 public:
  explicit Backoff(std::uint32_t seed) : random_(seed) {}

  // Returns the next wait. It is no shorter than what the server asked for, up to five minutes.
  [[nodiscard]] Duration next(std::optional<Duration> retry_after = {}) {
    const Duration drawn{std::uniform_int_distribution{ceiling_.count() / 2, ceiling_.count()}(random_)};
    ceiling_ = std::min(ceiling_ * 2, longest);
    return std::max(drawn, std::min(retry_after.value_or(Duration{}), longest_asked_for));
  }

  void reset() { ceiling_ = shortest; }

 private:
  static constexpr Duration shortest = std::chrono::milliseconds{250};
  static constexpr Duration longest = std::chrono::seconds{30};
  static constexpr Duration longest_asked_for = std::chrono::minutes{5};

  std::minstd_rand random_;
  Duration ceiling_ = shortest;
};

}  // namespace poolbook::kube
