#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolbook {

// Replacements of values within a JSON text. They are found in a parsed document, and made in the text, so that every
// other byte stays as it was.
struct JsonEdit {
  std::optional<std::string> replacement;  // JSON for the whole value.
  std::vector<JsonEdit> within;            // For some of its members or items, in order.
  std::size_t position = 0;                // Which member or item of its parent the value is.

  [[nodiscard]] bool empty() const { return !replacement && within.empty(); }
  void add(std::size_t at, JsonEdit inner);
};

// Returns `json`, which must have no whitespace, with the replacements made.
[[nodiscard]] std::string edited(std::string_view json, const JsonEdit& edit);

}  // namespace poolbook
