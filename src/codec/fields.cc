#include "codec/fields.h"

#include <fmt/core.h>

#include <limits>

namespace poolbook {

Flaw::Flaw(std::string_view field, std::string_view expected)
    : runtime_error(fmt::format("{} is not {}", field, expected)) {}

std::optional<Count> count_of(Json parent, std::string_view field) {
  const Json value = parent[field];
  if (!value) return std::nullopt;
  const std::optional<Count> count = value.integer();
  if (!count || *count < 0 || *count > std::numeric_limits<std::int32_t>::max()) throw Flaw(field, "a count");
  return count;
}

std::vector<Json> list_of(Json parent, std::string_view field) {
  const Json value = parent[field];
  if (value && !value.is_array()) throw Flaw(field, "a list");
  return value.items();
}

std::vector<std::string> strings_of(Json parent, std::string_view field) {
  std::vector<std::string> strings;
  for (const Json item : list_of(parent, field)) {
    if (!item.is_string()) throw Flaw(field, "a list of strings");
    strings.push_back(item.string());
  }
  return strings;
}

}  // namespace poolbook
