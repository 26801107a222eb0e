#pragma once

// Arithmetic on stretches of time, which may overlap and come in any order.

#include <string>
#include <string_view>
#include <vector>

#include "model/time.h"

namespace poolbook {

// The parts of `whole` that are in none of `parts`, oldest first.
[[nodiscard]] std::vector<Window> without(Window whole, std::vector<Window> parts);

// How much of `whole` is in any of `parts`.
[[nodiscard]] Duration overlap(Window whole, std::vector<Window> parts);

// For a window that is not covered, such as `3h2m of its period was not recorded`. `window` names it.
[[nodiscard]] std::string unrecorded_text(Duration unrecorded, std::string_view window);

}  // namespace poolbook
