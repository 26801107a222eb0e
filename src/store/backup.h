#pragma once

#include <filesystem>
#include <functional>

#include "store/store.h"

namespace poolbook {

// Makes `destination` a store that holds what `source` held at one moment, and returns that head. It works beside a
// writer, and the destination takes its name only once it is whole and durable. The files beside the database are
// copied too, but for those that `is_left_out`. Throws StoreError, also if the destination exists and is not empty.
Head back_up(const std::filesystem::path& source, const std::filesystem::path& destination,
             const std::function<bool(const std::filesystem::path&)>& is_left_out);

}  // namespace poolbook
