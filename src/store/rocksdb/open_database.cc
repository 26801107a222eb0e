#include "store/rocksdb/open_database.h"

#include <fmt/core.h>
#include <rocksdb/db.h>

namespace poolbook {

void check(const rocksdb::Status& status, std::string_view doing) {
  if (status.IsCorruption()) {
    throw DamageError(fmt::format("cannot {} the store, as it is damaged: {}", doing, status.ToString()));
  }
  if (!status.ok()) throw StoreError(fmt::format("cannot {} the store: {}", doing, status.ToString()));
}

void OpenDatabase::own(std::unique_ptr<rocksdb::DB> opened) {
  db = std::move(opened);
  if (!db) return;
  for (rocksdb::ColumnFamilyHandle* family : families) owners.push_back(owner_of(family));
}

std::shared_ptr<void> OpenDatabase::owner_of(rocksdb::ColumnFamilyHandle* family) const {
  return {family,
          [db = db](rocksdb::ColumnFamilyHandle* each) { db->DestroyColumnFamilyHandle(each).PermitUncheckedError(); }};
}

// The family with the log's head goes last, so that a manifest which loses its end shows as a log that is too short.
rocksdb::Status OpenDatabase::flush() const {
  for (std::size_t family = families.size(); family > 0; --family) {
    if (rocksdb::Status status = db->Flush({}, families[family - 1]); !status.ok()) return status;
  }
  return {};
}

}  // namespace poolbook
