#pragma once

#include <fmt/core.h>

#include "model/errors.h"
#include "model/long_duration.h"
#include "model/time.h"

namespace poolbook {

constexpr std::chrono::days century{36'500};

// Throws InputError, naming the flag.
[[nodiscard]] inline Duration duration_within(std::string_view flag, const std::string& text, Duration least,
                                              Duration most) {
  const std::optional<Duration> duration = parse_duration(text);
  if (duration && least <= *duration && *duration <= most) return *duration;
  throw InputError(fmt::format("{}: '{}' is not a duration from {} to {}", flag, text, format_duration(least),
                               format_duration(most)));
}

// Likewise, for how long data is kept.
[[nodiscard]] inline Duration keeping_period(std::string_view flag, const std::string& text, Duration least) {
  refuse_ambiguous_months(flag, text);
  return duration_within(flag, text, least, century);
}

}  // namespace poolbook
