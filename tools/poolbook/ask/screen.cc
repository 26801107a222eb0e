#include "ask/screen.h"

#include <fmt/color.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "common/command_line.h"
#include "model/names.h"
#include "model/system.h"

namespace poolbook {
namespace {

constexpr std::size_t column_gap = 3;

bool is_colour_wanted() {
  return isatty(STDOUT_FILENO) != 0 && environment_variable("NO_COLOR").empty() &&
         environment_variable("TERM") != "dumb";
}

fmt::text_style style_of(Tone tone) {
  switch (tone) {
    case Tone::strong: return fmt::emphasis::bold;
    case Tone::faint: return fmt::emphasis::faint;
    case Tone::good: return fg(fmt::terminal_color::green);
    case Tone::warning: return fg(fmt::terminal_color::yellow);
    case Tone::bad: return fg(fmt::terminal_color::red);
    case Tone::plain: break;
  }
  return {};
}

std::string_view or_dash(const Cell& cell) { return cell.text.empty() ? std::string_view{"-"} : cell.text; }

// In characters: the bytes that go on with one do not count.
std::size_t width_of(const Cell& cell) {
  return std::ranges::count_if(printable(or_dash(cell)), [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void print_line(const Row& parts) {
  static const bool has_colour = is_colour_wanted();
  std::string line;
  for (const Cell& part : parts)
    line += fmt::format(has_colour ? style_of(part.tone) : fmt::text_style{}, "{}", printable(part.text));
  print(line + '\n');
}

void print_table(const Row& header, const std::vector<Row>& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  const auto measure = [&](const Row& row) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  };
  const auto print_row = [&](const Row& row, bool is_header) {
    Row line{indent};
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i > 0) line.emplace_back(std::string(widths[i - 1] + column_gap - width_of(row[i - 1]), ' '));
      line.emplace_back(or_dash(row[i]), is_header ? Tone::faint : row[i].tone);
    }
    print_line(line);
  };
  measure(header);
  std::ranges::for_each(rows, measure);
  if (!header.empty()) print_row(header, true);
  for (const Row& row : rows) print_row(row, false);
}

void print_section(std::string_view title, const Row& header, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  print("\n");
  print_line({{title, Tone::strong}});
  print_table(header, rows, "  ");
}

void print_fields(const std::vector<std::pair<std::string_view, Cell>>& fields) {
  std::vector<Row> rows;
  for (const auto& [label, value] : fields) {
    if (!value.text.empty()) rows.push_back({{fmt::format("{}:", label), Tone::faint}, value});
  }
  print_table({}, rows);
}

void print_notice(std::string_view text) {
  (void)std::fflush(stdout);
  fmt::print(stderr, "{}\n", printable(text));
}

}  // namespace poolbook
