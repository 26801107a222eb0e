#pragma once

// Keys of the meta family, but for those of cursors and bases.

#include <string_view>

#include "store/database.h"

namespace poolbook {

inline constexpr std::string_view head_key = "head";
inline constexpr std::string_view index_version_key = "indexes";

// Once this is committed, the next writer that opens the store rebuilds its indexes.
inline void mark_indexes_stale(Batch& batch) { batch.erase(Family::meta, index_version_key); }

}  // namespace poolbook
