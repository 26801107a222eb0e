#pragma once

// Timed lines vouch for the time between them, as the watch that wrote them would. Two dumps that were taken a month
// apart do not, and the log cannot tell the one from the other but by how long it is silent.

#include <string_view>
#include <vector>

#include "store/store.h"

namespace poolbook {

inline constexpr std::chrono::days longest_silence{7};
inline constexpr std::string_view silence_reason = "no line came for over a week";

// The stretches of more than `longest_silence` between two events that overlap the window, whole and oldest first. An
// excerpt has none, since it leaves events out. It costs a few seeks for each week of the window.
[[nodiscard]] std::vector<Window> long_silences(const StoreReading& reading, Window window);

}  // namespace poolbook
