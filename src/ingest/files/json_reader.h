#pragma once

#include <memory>
#include <string_view>

#include "ingest/files/document.h"

namespace poolbook {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
inline constexpr std::string_view json_whitespace = " \t\r\n";

// Streams JSON objects that follow one another, in any layout, or that are the items of arrays.
[[nodiscard]] std::unique_ptr<DocumentReader> read_json(ByteWindow input);

}  // namespace poolbook
