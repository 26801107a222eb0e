#pragma once

// Random histories of a fleet, in which people, controllers and clouds do their work and often get it wrong.

#include <cstdint>
#include <string>
#include <vector>

#include "model/submission.h"

namespace poolbook {

struct TimedLine {
  Timestamp time;  // A late line, and evidence, can be dated before the line that precedes it.
  EventType type = EventType::object_modified;
  std::string source;
  std::string json;
  Arrival arrival = Arrival::timed;  // An exported line does not end a gap in its source.

  [[nodiscard]] Input input() const;
  // Returns a line of text, without its end, that `poolbook import --data` reads as `input()`.
  [[nodiscard]] std::string text() const;
};

// Returns the lines that set up a fleet, followed by at least `changes` lines of what happens to it. A seed gives the
// same history with every compiler. If it is a multiple of 8, one pool has about 200 Nodes.
[[nodiscard]] std::vector<TimedLine> random_history(std::uint32_t seed, std::size_t changes);

}  // namespace poolbook
