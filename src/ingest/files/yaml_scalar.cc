#include "ingest/files/yaml_scalar.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace poolbook {
namespace {

using Words = std::array<std::string_view, 11>;
constexpr Words true_words{"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"};
constexpr Words false_words{"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"};

template <class Number>
std::optional<Number> whole_text_as(std::string_view text, auto... format) {
  Number number{};
  const char* const begin = text.data();
  const auto [end, fault] = std::from_chars(begin, begin + text.size(), number, format...);
  return fault == std::errc{} && end == begin + text.size() ? std::optional{number} : std::nullopt;
}

std::optional<std::uint64_t> read_integer(std::string_view text) {
  if (text.size() < 2 || text.front() != '0') return whole_text_as<std::uint64_t>(text);
  switch (text[1]) {
    case 'x':
    case 'X': return whole_text_as<std::uint64_t>(text.substr(2), 16);
    case 'o':
    case 'O': return whole_text_as<std::uint64_t>(text.substr(2), 8);
    case 'b':
    case 'B': return whole_text_as<std::uint64_t>(text.substr(2), 2);
    default: return whole_text_as<std::uint64_t>(text, 8);
  }
}

}  // namespace

std::optional<std::string> typed_yaml_scalar(std::string_view text) {
  if (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL") return "null";
  if (std::ranges::find(true_words, text) != true_words.end()) return "true";
  if (std::ranges::find(false_words, text) != false_words.end()) return "false";

  const std::string_view sign = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (text.find_first_of("0123456789.") != 0) return std::nullopt;
  std::string digits{text};
  std::erase(digits, '_');
  if (const auto integer = read_integer(digits)) {
    return *integer == 0 ? "0" : fmt::format("{}{}", sign, *integer);
  }
  if (const auto real = whole_text_as<double>(digits)) return fmt::format("{}{}", sign, *real);
  return std::nullopt;
}

}  // namespace poolbook
