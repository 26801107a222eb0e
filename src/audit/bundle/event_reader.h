#pragma once

// A reset of the clock files events under other times than their lines state, and a bundle carries those beside them.

#include <optional>
#include <utility>

#include "codec/json.h"
#include "codec/line.h"

namespace poolbook {

// Reads a bundle's events in their order. Throws InputError.
class BundleEventReader {
 public:
  // Takes a `redated` line, which gives a new time to the event that comes next.
  void take_new_time(Json line) { new_time_ = line["redated"].time(); }

  [[nodiscard]] Event read_event(std::string_view line) {
    Event event = parse_line(line);
    if (const std::optional<Timestamp> time = std::exchange(new_time_, std::nullopt)) {
      event.envelope.logged_time = std::exchange(event.envelope.time, *time);
      has_new_times_ = true;
    }
    return event;
  }

  // Reads a `kept` line, which has any new time as a further member.
  [[nodiscard]] Event read_kept(std::string_view line) {
    const auto members = raw_members(line);
    if (members.back().first == "redated") new_time_ = JsonDocument{members.back().second}.root().time();
    return read_event(members.front().second);
  }

  [[nodiscard]] bool has_new_times() const { return has_new_times_; }

 private:
  std::optional<Timestamp> new_time_;
  bool has_new_times_ = false;
};

}  // namespace poolbook
