#include "projections/wording.h"

#include <fmt/ranges.h>

namespace poolbook {

std::string counted(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string a_few_of(const std::vector<std::string>& names) {
  constexpr Count few = 5;
  if (std::ssize(names) <= few) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.begin(), names.begin() + few, ", "), std::ssize(names) - few);
}

std::string rounded(Duration duration) { return format_duration(std::chrono::round<std::chrono::seconds>(duration)); }

}  // namespace poolbook
