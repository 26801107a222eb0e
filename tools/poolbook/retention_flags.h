#pragma once

#include <fmt/core.h>

#include "common/command_line.h"
#include "service/pruning.h"

namespace poolbook {

struct RetentionFlags {
  std::optional<std::string> retain;
  std::optional<std::string> max_size;

  void add_to(Command& command) {
    command.flag("--retain", "DURATION", retain, "Drop events older than this, such as 400d; by default none");
    command.flag("--max-size", "SIZE", max_size, "Drop the oldest events to stay under this, such as 50GB").as_size();
  }

  // Throws UsageError. Zero often means "no limit" elsewhere, and here it would drop everything.
  [[nodiscard]] RetentionPolicy policy() const {
    RetentionPolicy policy;
    if (retain) policy.retain = parse_duration(*retain).value_or(Duration{});
    if (policy.retain && *policy.retain <= Duration{})
      throw UsageError(fmt::format("--retain must be a duration above zero, such as 400d, not '{}'", *retain));
    if (max_size) policy.max_size = std::stoull(*max_size);
    if (policy.max_size && *policy.max_size < least_max_size)
      throw UsageError(
          fmt::format("--max-size is {} bytes, and must be at least 100kB: give a unit, such as 50GB", *max_size));
    return policy;
  }

  static constexpr std::uintmax_t least_max_size = 100'000;
};

}  // namespace poolbook
