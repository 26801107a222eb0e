#pragma once

#include <fmt/core.h>

#include "common/command_line.h"
#include "http/call.h"

namespace poolbook {

struct MemoryFlag {
  std::optional<std::string> size;

  void add_to(Command& command) {
    command
        .flag("--memory", "SIZE", size,
              fmt::format("For the store's cache and write buffers; by default {}MiB", usual_store_memory >> 20))
        .as_size();
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t given = usual_store_memory;
    if (size) check_flags([&] { given = parse_number(*size, "--memory"); });
    if (given < least_store_memory)
      throw UsageError(fmt::format("--memory must be at least {}MiB", least_store_memory >> 20));
    return given;
  }
};

}  // namespace poolbook
