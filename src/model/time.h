#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace poolbook {

using Duration = std::chrono::microseconds;
using Timestamp = std::chrono::sys_time<Duration>;  // The default is the epoch, where the log's clock starts.

// The times from `from`, included, to `to`, not included.
struct Window {
  Timestamp from;
  Timestamp to = Timestamp::max();
  [[nodiscard]] bool contains(Timestamp time) const { return from <= time && time < to; }
};

// The present, by the system's clock unless that has jumped or is wrong: see model/wall_clock.h. Rules never call this.
[[nodiscard]] Timestamp wall_time();

// RFC 3339 in UTC with six decimals.
[[nodiscard]] std::string format_time(Timestamp time);

// RFC 3339 with any offset, also as +0200, and any precision. Digits past the microsecond are dropped.
[[nodiscard]] std::optional<Timestamp> parse_time(std::string_view text);

// What a bare date stands for: its first moment, or, as the end of a window, the first moment after it.
enum class DateMeans { start_of_day, end_of_day };

// A time as people give it: RFC 3339, a date, `now`, or a signed duration from `now`. Throws InputError.
[[nodiscard]] Timestamp parse_user_time(std::string_view text, Timestamp now,
                                        DateMeans date_means = DateMeans::start_of_day);

// A window from two such times, either of which may be left open. Throws InputError, also if it runs backwards.
[[nodiscard]] Window parse_window(const std::optional<std::string>& from, const std::optional<std::string>& to,
                                  Timestamp now);

// Go's syntax (`90s`, `1h30m`, `-1.5h`), and `d` for a day.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);

// The shortest text that parse_duration reads back, such as `1h30m` or `2.5s`.
[[nodiscard]] std::string format_duration(Duration duration);

}  // namespace poolbook
