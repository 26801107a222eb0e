#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace poolbook {

// Returns one RFC 4180 line, with its CRLF, that is safe to open in a spreadsheet: what could start a formula gets an
// apostrophe before it, control characters other than tabs and line ends become escapes, and a cell that is too long
// for one is cut.
[[nodiscard]] std::string csv_line(const std::vector<std::string_view>& cells);

}  // namespace poolbook
