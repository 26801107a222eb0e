#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace poolbook {

// The key of the cursor of a watch of one kind, in one namespace or, if that is empty, in all.
[[nodiscard]] inline std::string watch_cursor_key(std::string_view source, std::string_view group,
                                                  std::string_view kind, std::string_view ns) {
  return fmt::format("kubernetes watch {} {}{}{}{}{}", source, kind, group.empty() ? "" : ".", group,
                     ns.empty() ? "" : "/", ns);
}

}  // namespace poolbook
