#pragma once

// Text for a terminal. All of it passes through `printable`, so a cluster's words cannot drive the terminal.

#include <string>
#include <string_view>
#include <vector>

namespace poolbook {

// Colour only stresses what the words say.
enum class Tone { plain, strong, faint, good, warning, bad };

struct Cell {
  Cell(std::string words, Tone stress = Tone::plain) : text(std::move(words)), tone(stress) {}
  Cell(std::string_view words, Tone stress = Tone::plain) : text(words), tone(stress) {}
  Cell(const char* words, Tone stress = Tone::plain) : text(words), tone(stress) {}

  std::string text;
  Tone tone;
};

using Row = std::vector<Cell>;

// In colour on a terminal, unless NO_COLOR is set or TERM is dumb.
void print_line(const Row& parts);

// Columns as kubectl sets them. An empty cell shows as a dash, so that `awk` keeps count.
void print_table(const Row& header, const std::vector<Row>& rows, std::string_view indent = "");

// A blank line, a title and an indented table; or nothing, if there are no rows.
void print_section(std::string_view title, const Row& header, const std::vector<Row>& rows);

// `Label:  value` lines, less those with no value.
void print_fields(const std::vector<std::pair<std::string_view, Cell>>& fields);

// For standard error: what the reader should know, and a pipe should not carry.
void print_notice(std::string_view text);

}  // namespace poolbook
