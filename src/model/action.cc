#include "model/action.h"

#include <array>

namespace poolbook {

std::string_view name_of(Action::State state) {
  static constexpr std::array<std::string_view, 4> names{"open", "overdue", "done", "lapsed"};
  return names.at(static_cast<std::size_t>(state));
}

EventType event_type_of(Action::State state) {
  using enum EventType;
  static constexpr std::array types{action_opened, action_overdue, action_done, action_lapsed};
  return types.at(static_cast<std::size_t>(state));
}

}  // namespace poolbook
