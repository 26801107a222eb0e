#pragma once

#include "common/command_line.h"
#include "recorder/pruning.h"

namespace poolbook {

struct RetentionFlags {
  std::optional<std::string> retain;
  std::optional<std::string> max_size;

  void add_to(Command& command) {
    command.flag("--retain", "DURATION", retain, "Drop events older than this, such as 400d; by default none");
    command.flag("--max-size", "SIZE", max_size, "Drop the oldest events to stay under this, such as 50GB").as_size();
  }

  // Throws UsageError.
  [[nodiscard]] RetentionPolicy policy() const {
    RetentionPolicy policy;
    check_flags([&] {
      policy = parse_retention(retain, max_size ? std::optional<std::uintmax_t>{std::stoull(*max_size)} : std::nullopt);
    });
    return policy;
  }
};

}  // namespace poolbook
