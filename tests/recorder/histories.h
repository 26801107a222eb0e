#pragma once

// Random histories of a small fleet, dense enough that every rule has something to do.

#include <cstdint>
#include <string>
#include <vector>

#include "model/submission.h"

namespace poolbook {

struct TimedLine {
  Timestamp time;
  EventType type = EventType::object_modified;
  std::string source;
  std::string json;

  [[nodiscard]] Input input() const;
};

// The same seed gives the same history.
[[nodiscard]] std::vector<TimedLine> random_history(std::uint32_t seed, std::size_t lines);

}  // namespace poolbook
