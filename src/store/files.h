#pragma once

// The few files of a store that are not RocksDB's. Every call throws StoreError on a fault.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace poolbook {

// Replaces a file, durably and all at once. A crash can leave a draft beside it, with `.new` after the name.
void write_durably(const std::filesystem::path& path, std::string_view text);

// Syncs a file or a directory.
void sync_if_present(const std::filesystem::path& path);

// Returns each file's size by its name, or nothing if there is no such directory. Files may come and go meanwhile.
[[nodiscard]] std::map<std::string, std::uintmax_t> file_sizes(const std::filesystem::path& directory);

}  // namespace poolbook
