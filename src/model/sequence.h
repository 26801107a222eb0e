#pragma once

#include <compare>
#include <cstdint>

namespace poolbook {

// A position in the event log. Starts at 1 and has no holes.
struct Sequence {
  std::uint64_t value = 0;  // Zero means "before the first event".
  [[nodiscard]] constexpr Sequence next() const { return Sequence{value + 1}; }
  friend constexpr auto operator<=>(Sequence, Sequence) = default;
};

}  // namespace poolbook
