#include "audit/exports/csv.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <vector>

#include "model/names.h"

namespace poolbook {
namespace {

constexpr std::size_t max_cell_bytes = 32'000;  // Excel's limit is 32,767 characters.

bool starts_formula(std::string_view text) {
  // East Asian spreadsheets take the full-width forms too.
  static constexpr std::array<std::string_view, 10> starts{"=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠"};
  text.remove_prefix(std::min(text.find_first_not_of(" \"\n"), text.size()));
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// Where cells are parted by semicolons or tabs, as in much of Europe, our quotes count for nothing, and a new cell
// starts after each of those and after a line end.
std::string defused(std::string_view text) {
  std::string safe;
  while (!text.empty() && safe.size() <= max_cell_bytes) {
    if (starts_formula(text)) safe += '\'';
    const std::string_view piece = text.substr(0, text.find_first_of(";\t\r\n"));
    safe.append(printable(piece)).append(text.substr(piece.size(), 1));
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return safe;
}

std::string cut_to_fit(std::string text) {
  if (text.size() <= max_cell_bytes) return text;
  std::size_t end = max_cell_bytes;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) --end;  // Not within a character.
  return text.substr(0, end) + " [cut]";
}

std::string csv_cell(std::string_view text) {
  std::string cell = cut_to_fit(defused(text));
  if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell;
  return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

}  // namespace

std::string csv_line(const std::vector<std::string_view>& cells) {
  std::vector<std::string> written;
  std::ranges::transform(cells, std::back_inserter(written), csv_cell);
  return fmt::format("{}\r\n", fmt::join(written, ","));
}

}  // namespace poolbook
