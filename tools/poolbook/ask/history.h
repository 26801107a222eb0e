#pragma once

#include "ask/focus.h"

namespace poolbook {

// The newest items of a history, oldest first, as the members `items` and `complete`, and those `findings` of the
// focus that were open in that time.
[[nodiscard]] std::map<std::string, std::string> ask_history(const Asker& asker, const Focus& focus,
                                                             const Query& window,
                                                             const std::optional<std::string>& types, std::size_t most);

// Prints those of a reply that holds these members, after what its caller has printed of the items.
void show_history_end(Json reply);

inline constexpr std::size_t default_history_items = 200;

}  // namespace poolbook
