#pragma once

#include <string>
#include <string_view>

namespace poolbook {

// Returns `bytes` as one zstd frame, with a checksum.
[[nodiscard]] std::string compressed(std::string_view bytes);
// Throws StoreError if the frame is damaged, or holds over a gibibyte.
[[nodiscard]] std::string uncompressed(std::string_view frame);

// Returns `result`, which a zstd function returned. Throws StoreError if it is an error code.
std::size_t zstd_checked(std::size_t result);

}  // namespace poolbook
