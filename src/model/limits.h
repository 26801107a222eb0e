#pragma once

#include <chrono>
#include <cstddef>

namespace poolbook {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t max_request_bytes = 64 * mebibyte;  // After decompression.
inline constexpr std::size_t max_object_bytes = 8 * mebibyte;
inline constexpr std::size_t max_nesting_depth = 128;

// The clock never goes back, so one line from the future would make all honest ones late.
inline constexpr std::chrono::minutes max_time_ahead{5};

}  // namespace poolbook
