#pragma once

// Keys of the meta family, but for those of cursors and bases.

#include <string_view>

namespace poolbook {

inline constexpr std::string_view head_key = "head";
inline constexpr std::string_view index_version_key = "indexes";

}  // namespace poolbook
