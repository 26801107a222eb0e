#pragma once

// How RocksDB is tuned.

#include <vector>

#include "store/database.h"

namespace rocksdb {
struct ColumnFamilyDescriptor;
struct DBOptions;
}  // namespace rocksdb

namespace poolbook {

[[nodiscard]] std::string family_name(Family family);

// In the order of Family. `disk_bytes` is the size of the disk, or zero if that is not known.
[[nodiscard]] std::vector<rocksdb::ColumnFamilyDescriptor> family_descriptors(std::size_t memory,
                                                                              std::uintmax_t disk_bytes);
[[nodiscard]] rocksdb::DBOptions database_options(Access access);

}  // namespace poolbook
