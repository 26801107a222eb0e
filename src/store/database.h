#pragma once

// RocksDB, as far as the store uses it. Every call throws StoreError on a fault.

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace rocksdb {
class Iterator;
class Snapshot;
class WriteBatch;
}  // namespace rocksdb

namespace poolbook {

inline constexpr std::size_t usual_store_memory = std::size_t{96} << 20;
inline constexpr std::size_t least_store_memory = std::size_t{16} << 20;

enum class Family {
  meta,  // The head of the log, the sources' cursors, and the base that pruning leaves.
  log,
  // The rest can be made again from the log.
  identities,  // Looked up by whole key only.
  state,
  index,
  lookup,  // What the most frequent queries read, in small blocks.
};

inline constexpr std::array all_families{Family::meta,  Family::log,   Family::identities,
                                         Family::state, Family::index, Family::lookup};

class Database;

// Called at every step of a read. It ends a query that has run too long, by throwing.
using ReadCheck = std::function<void()>;

// Walks the keys that start with one prefix, and shows them without it. Views last until the next move.
class Scan {
 public:
  Scan(Scan&& other) noexcept;
  ~Scan();

  // Each of these returns whether it arrived at an entry.
  bool seek(std::string_view key);       // The first at or after `key`.
  bool seek_back(std::string_view key);  // The last at or before `key`.
  bool seek_last();
  bool next();
  bool previous();

  [[nodiscard]] std::string_view key() const;
  [[nodiscard]] std::string_view value() const;

 private:
  friend class Snapshot;
  struct Bounds;
  Scan();
  [[nodiscard]] bool arrived() const;

  std::unique_ptr<Bounds> bounds_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  ReadCheck check_;
};

// The database as it was at one moment. Thread-safe; must not outlive the database, nor its scans it.
class Snapshot {
 public:
  explicit Snapshot(const Database& database);

  [[nodiscard]] std::optional<std::string> get(Family family, std::string_view key) const;
  [[nodiscard]] Scan scan(Family family, std::string_view prefix) const;

  // Applies to the scans and copies made from here on too. Not thread-safe.
  void check_reads_with(ReadCheck check) { check_ = std::move(check); }

 private:
  const Database* database_;
  ReadCheck check_;
  std::shared_ptr<const rocksdb::Snapshot> snapshot_;
};

// Writes that are made together or not at all.
class Batch {
 public:
  explicit Batch(const Database& database);
  Batch(Batch&& other) noexcept;
  Batch& operator=(Batch&& other) noexcept;
  ~Batch();

  void put(Family family, std::string_view key, std::string_view value = {});
  void erase(Family family, std::string_view key);
  // From `from` up to, but without, `to`. Only in the meta family and the log.
  void erase_range(Family family, std::string_view from, std::string_view to);
  // In the order in which they were made.
  void for_each_put(const std::function<void(Family, std::string_view key, std::string_view value)>& visit) const;
  [[nodiscard]] bool empty() const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  friend class Database;
  const Database* database_;
  std::unique_ptr<rocksdb::WriteBatch> writes_;
};

enum class Access {
  write,      // One process at a time.
  read,       // Works beside a writer, and sees what was durable when it was opened.
  read_meta,  // Like `read`, of that family alone.
  rebuild,    // Like `write`, but compacts only new indexes: to meet damage in an old one would end all writing.
  salvage,    // Like `rebuild`, but drops a damaged write-ahead record and all that follows it.
};

class Database {
 public:
  // `memory` bounds the cache of blocks and the write buffers together.
  Database(const std::filesystem::path& directory, Access access, std::size_t memory = usual_store_memory);
  ~Database();

  // Returns once the batch is on disk. After a fault the batch may or may not be there.
  void commit(const Batch& batch);

  // Reads every block of every table, for its checksum.
  void check_tables() const;

  // The bytes that its files take.
  [[nodiscard]] std::uintmax_t size() const;
  // Trades the write-ahead log for tables, which are much smaller.
  void flush();
  // Gives back the space of erased keys before `end`, or of all, unless a snapshot still shows them.
  void compact(Family family, std::optional<std::string_view> end = {});
  // A mark for `has_snapshot_before`: whether anything still reads the database as it was before the mark.
  [[nodiscard]] std::uint64_t mark() const;
  [[nodiscard]] bool has_snapshot_before(std::uint64_t mark) const;
  // Cuts `compact` short, now and from here on.
  void stop_compacting();

  // Empties the families that can be made again. Nothing may be reading them.
  void drop_indexes();

 private:
  friend class Snapshot;
  friend class Batch;
  struct Handles;
  void open_for_reading();

  std::unique_ptr<Handles> handles_;
};

}  // namespace poolbook
