#include "store/database.h"

#include <fmt/core.h>
#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>
#include <rocksdb/write_buffer_manager.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <map>
#include <mutex>
#include <utility>

#include "model/errors.h"
#include "model/limits.h"
#include "store/files.h"
#include "store/reserve.h"

namespace poolbook {
namespace {

// What opening a database gives: RocksDB 11 no longer hands out a plain pointer.
using OpenedDb = std::conditional_t<(ROCKSDB_MAJOR >= 11), std::unique_ptr<rocksdb::DB>, rocksdb::DB*>;

// In the order of Family.
constexpr std::array family_names{"default", "log", "identities", "state", "index", "lookup"};
constexpr int max_open_attempts = 50;
constexpr std::size_t largest_write_buffer = 64 * mebibyte;
constexpr std::size_t max_write_ahead_bytes = 128 * mebibyte;  // What a start after a crash has to read.
constexpr std::size_t largest_copied_batch = 16 * mebibyte;
constexpr std::size_t bytes_between_reserve_checks = mebibyte / 4;
constexpr std::chrono::seconds between_looks_at_disk{10};

void check(const rocksdb::Status& status, std::string_view doing) {
  if (status.IsCorruption()) {
    throw DamageError(fmt::format("cannot {} the store, as it is damaged: {}", doing, status.ToString()));
  }
  if (!status.ok()) throw StoreError(fmt::format("cannot {} the store: {}", doing, status.ToString()));
}

void check_opening(const rocksdb::Status& status, const std::filesystem::path& directory) {
  if (status.IsCorruption() || status.IsPathNotFound()) {
    throw DamageError(
        fmt::format("{} is damaged ({}). Restore a backup; or, if this names no file, it is the write-ahead "
                    "log, and 'poolbook rebuild --accept-loss' goes on without its end",
                    directory.string(), status.ToString()));
  }
  check(status, "open");
}

// A quota or a limit on file size passes as a full disk does.
bool is_lack_of_room(const rocksdb::Status& status) {
  return std::ranges::any_of(std::array{ENOSPC, EDQUOT, EFBIG}, [&](int lack) {
    return status.ToString().find(std::generic_category().message(lack)) != std::string::npos;
  });
}

// A reader must leave no files behind, and a full disk must have no more to fail on. Faults come back as statuses.
struct SilentLogger : rocksdb::Logger {
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

// RocksDB refuses all writes after one has failed. This leaves going on to the next commit.
struct FaultListener : rocksdb::EventListener {
  explicit FaultListener(std::atomic<bool>& flag) : has_failed(flag) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status* error) override {
    has_failed = true;
    // RocksDB takes a quota or a limit on file size for fatal.
    if (!error->IsNoSpace() && is_lack_of_room(*error))
      *error = rocksdb::Status{*error, rocksdb::Status::Severity::kHardError};
  }
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* by_itself) override {
    *by_itself = false;
  }

  std::atomic<bool>& has_failed;
};

struct PutVisitor : rocksdb::WriteBatch::Handler {
  rocksdb::Status PutCF(std::uint32_t family, const rocksdb::Slice& key, const rocksdb::Slice& value) override {
    visit(family, key.ToStringView(), value.ToStringView());
    return {};
  }
  rocksdb::Status DeleteCF(std::uint32_t /*family*/, const rocksdb::Slice& /*key*/) override { return {}; }

  std::function<void(std::uint32_t, std::string_view, std::string_view)> visit;
};

// A writer adds to its manifest before it removes any file.
std::map<std::string, std::uintmax_t> manifests_in(const std::filesystem::path& directory) {
  std::map<std::string, std::uintmax_t> sizes = file_sizes(directory);
  std::erase_if(sizes, [](const auto& file) { return !file.first.starts_with("MANIFEST"); });
  return sizes;
}

// Neighbouring values are much alike, so a larger block packs far better; but a read unpacks all of it.
std::size_t block_bytes(Family family) {
  constexpr std::size_t kibibyte = 1024;
  if (family == Family::state) return 64 * kibibyte;
  return (family == Family::log || family == Family::index ? 32 : 4) * kibibyte;
}

// A memtable is a skip list, in which a key costs a dozen cache misses unless it follows close on the one before.
class SortedWrites : public rocksdb::WriteBatch::Handler {
 public:
  // Null if it erases something, or is not worth the copying: its keys are few, or it or its values are large.
  static std::unique_ptr<rocksdb::WriteBatch> of(const rocksdb::WriteBatch& writes,
                                                 const std::vector<rocksdb::ColumnFamilyHandle*>& families) {
    constexpr std::uint32_t least_worth_sorting = 64;
    constexpr std::size_t most_bytes_a_key = 2048;
    if (writes.Count() < least_worth_sorting || writes.GetDataSize() > largest_copied_batch ||
        writes.GetDataSize() > most_bytes_a_key * writes.Count() || writes.HasDelete() || writes.HasDeleteRange())
      return nullptr;
    SortedWrites gathered;
    check(writes.Iterate(&gathered), "write to");
    auto sorted = std::make_unique<rocksdb::WriteBatch>(writes.GetDataSize());
    for (rocksdb::ColumnFamilyHandle* family : families) {
      std::vector<Put>& puts = gathered.by_family_[family->GetID()];
      std::ranges::stable_sort(puts, {}, &Put::first);
      for (auto put = puts.begin(); put != puts.end(); ++put) {
        const bool is_overwritten = put + 1 != puts.end() && put[1].first == put->first;
        if (!is_overwritten) check(sorted->Put(family, put->first, put->second), "write to");
      }
    }
    return sorted;
  }

  rocksdb::Status PutCF(std::uint32_t family, const rocksdb::Slice& key, const rocksdb::Slice& value) override {
    by_family_[family].emplace_back(key.ToStringView(), value.ToStringView());
    return {};
  }

 private:
  using Put = std::pair<std::string_view, std::string_view>;
  std::map<std::uint32_t, std::vector<Put>> by_family_;
};

rocksdb::ColumnFamilyOptions options_for(Family family, const std::shared_ptr<rocksdb::Cache>& cache,
                                         std::size_t memory) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = cache;
  table.format_version = 5;
  table.block_size = block_bytes(family);
  table.cache_index_and_filter_blocks = true;  // Or they would grow with the history, outside the budget.
  table.pin_l0_filter_and_index_blocks_in_cache = true;
  rocksdb::ColumnFamilyOptions options;
  options.write_buffer_size = std::min(memory / 8, largest_write_buffer);
  options.max_bytes_for_level_base = 4 * options.write_buffer_size;
  options.level_compaction_dynamic_level_bytes = true;
  options.compression = rocksdb::kZSTD;
  options.compression_opts.level = 1;
  // Each key is then looked for from the one before; see SortedWrites. RocksDB 7.8 mixes this up with erased ranges.
  if (family > Family::log)
    options.memtable_insert_with_hint_prefix_extractor.reset(rocksdb::NewFixedPrefixTransform(0));
  if (family == Family::log) {
    // Whole copies of different objects share most of their text, but a block holds only three.
    options.compression_opts.max_dict_bytes = 64 * 1024;
    options.compression_opts.max_dict_buffer_bytes = 2 * mebibyte;
  }
  if (family == Family::identities) {
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
    table.partition_filters = true;
    table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
    options.memtable_prefix_bloom_size_ratio = 0.05;
    options.memtable_whole_key_filtering = true;
    options.compression = rocksdb::kNoCompression;  // Hashes do not shrink.
  }
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

// A compaction frees its tables only once it has written their successors, which must fit in the reserve.
void fit_to_disk(rocksdb::ColumnFamilyOptions& options, std::uintmax_t disk_bytes) {
  if (disk_bytes != 0)
    options.target_file_size_base =
        std::clamp<std::uint64_t>(disk_bytes / 64, mebibyte / 4, options.target_file_size_base);
  options.max_compaction_bytes = 4 * options.target_file_size_base;
}

bool holds_data(const std::filesystem::path& directory) {
  return std::ranges::any_of(file_sizes(directory), [](const auto& file) {
    return file.first.ends_with(".sst") || file.first.ends_with(".log");
  });
}

bool is_read_only(Access access) {
  return access == Access::read || access == Access::read_meta || access == Access::read_salvaged;
}

rocksdb::DBOptions database_options(Access access) {
  rocksdb::DBOptions options;
  // The default passes over a damaged record in silence, and drops every acknowledged event after it.
  options.wal_recovery_mode = access == Access::salvage || access == Access::read_salvaged
                                  ? rocksdb::WALRecoveryMode::kPointInTimeRecovery
                                  : rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.max_total_wal_size = max_write_ahead_bytes;
  options.max_open_files = -1;  // Reading beside a writer needs it.
  options.max_file_opening_threads = 2;
  options.allow_fallocate = false;
  options.avoid_flush_during_shutdown = true;       // The destructor decides.
  options.allow_concurrent_memtable_write = false;  // There is one writer.
  options.info_log = std::make_shared<SilentLogger>();
  return options;
}

// The least key that is above all keys with this prefix.
std::string successor(std::string prefix) {
  while (!prefix.empty() && prefix.back() == '\xff') prefix.pop_back();
  if (prefix.empty()) return std::string(16, '\xff');
  ++prefix.back();
  return prefix;
}

}  // namespace

// One opening of the database's files. It stays open for as long as anything reads it.
struct OpenDatabase {
  explicit OpenDatabase(bool only_reads) : is_read_only(only_reads) {}

  // Takes over what opening gave.
  void own(OpenedDb opened) {
    db = std::unique_ptr<rocksdb::DB>{std::exchange(opened, nullptr)};
    if (db)
      std::ranges::transform(families, std::back_inserter(owners), [&](auto* family) { return owner_of(family); });
  }

  [[nodiscard]] std::shared_ptr<void> owner_of(rocksdb::ColumnFamilyHandle* family) const {
    return {family, [db = db](rocksdb::ColumnFamilyHandle* each) {
              db->DestroyColumnFamilyHandle(each).PermitUncheckedError();
            }};
  }

  [[nodiscard]] rocksdb::ColumnFamilyHandle* of(Family family) const {
    return families[static_cast<std::size_t>(family)];
  }

  // The head goes last, so that a manifest which loses its end shows as a log that is too short.
  [[nodiscard]] rocksdb::Status flush() const {
    for (std::size_t family = families.size(); family > 0; --family) {
      if (rocksdb::Status status = db->Flush({}, families[family - 1]); !status.ok()) return status;
    }
    return {};
  }

  bool is_read_only;
  std::vector<rocksdb::ColumnFamilyHandle*> families;
  std::shared_ptr<rocksdb::DB> db;
  std::vector<std::shared_ptr<void>> owners;  // Of the families. One that was dropped can be read while it has any.
};

namespace {

// After a failed write RocksDB 7 starts a new write-ahead log only if there is something to flush. Otherwise it goes on
// with the broken one, and fails for good or aborts. This write changes nothing, and needs no room.
void keep_write_buffer_in_use(const OpenDatabase& database) {
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  database.db->Delete(options, database.of(Family::meta), "unused").PermitUncheckedError();
}

}  // namespace

struct Database::Handles {
  using Clock = std::chrono::steady_clock;

  Handles(const std::filesystem::path& path, Access how, std::size_t memory_bytes)
      : access(how), directory(path), memory(memory_bytes), reserve(path.parent_path()) {}

  [[nodiscard]] std::shared_ptr<OpenDatabase> current() const {
    const std::scoped_lock lock{replacing};
    return opened;
  }

  [[nodiscard]] std::uintmax_t size() const {
    std::uintmax_t total = 0;
    for (const auto& [name, bytes] : file_sizes(directory)) total += bytes;
    return total;
  }

  void open_for_reading();
  // These need `committing`, or that no other thread has the database yet.
  [[nodiscard]] rocksdb::Status open_for_writing();
  [[nodiscard]] rocksdb::Status open_with_any_room();
  // Opens it for writing if there was no room to, and lets it go on after a fault.
  [[nodiscard]] std::shared_ptr<OpenDatabase> writable();
  void keep_reserve(std::size_t committed_bytes);
  void limit_write_ahead(const OpenDatabase& database, std::size_t more_bytes);

  Access access;
  std::filesystem::path directory;
  std::size_t memory;
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  std::atomic<bool> has_failed = false;
  std::atomic<std::size_t> last_commit_bytes = 0;

  std::mutex committing;  // Guards the members from here to the next mutex.
  Reserve reserve;
  int reserve_users = 0;
  std::uintmax_t reserved_bytes = 0;  // At the last look.
  std::size_t unflushed_bytes = 0;    // At most: RocksDB also flushes by itself.
  std::size_t bytes_since_look = 0;
  Clock::time_point next_look;  // At the disk, for the reserve's size or for room to open.
  std::uintmax_t room_at_last_opening = 0;
  rocksdb::Status last_opening;

  mutable std::mutex replacing;
  std::optional<std::uintmax_t> room_for_input;  // Set while the reserve is released.
  std::shared_ptr<OpenDatabase> opened;
};

Database::Database(const std::filesystem::path& directory, Access access, std::size_t memory)
    : handles_(std::make_unique<Handles>(directory, access, memory)) {
  // Half is for the write buffers. Were the cache to borrow that, a quiet server would grow with its history.
  const std::shared_ptr<rocksdb::Cache> cache = rocksdb::NewLRUCache(memory / 2, 2);
  for (std::size_t family = 0; family < family_names.size(); ++family) {
    handles_->descriptors.emplace_back(family_names.at(family),
                                       options_for(static_cast<Family>(family), cache, memory));
  }
  for (auto& family : handles_->descriptors) fit_to_disk(family.options, disk_size(directory.parent_path()));
  if (access == Access::read_meta) handles_->descriptors.resize(1);
  if (is_read_only(access)) {
    handles_->open_for_reading();
    return;
  }
  std::signal(SIGXFSZ, SIG_IGN);  // So that the write fails, and not the process.
  const bool can_wait_for_room = access == Access::write && holds_data(directory);
  const rocksdb::Status status = handles_->open_with_any_room();
  if (can_wait_for_room && is_lack_of_room(status)) {
    handles_->open_for_reading();
    return;
  }
  check_opening(status, directory);
  if (handles_->reserve.is_needed()) handles_->reserved_bytes = handles_->reserve.grow(size());
}

rocksdb::Status Database::Handles::open_for_writing() {
  rocksdb::DBOptions options = database_options(access);
  // A new database would delete, as strays, the tables of one that has only lost its file CURRENT.
  options.create_if_missing = !holds_data(directory);
  options.create_missing_column_families = true;
  options.write_buffer_manager = std::make_shared<rocksdb::WriteBufferManager>(memory / 2);
  options.listeners.push_back(std::make_shared<FaultListener>(has_failed));
  std::vector<rocksdb::ColumnFamilyDescriptor> as_found = descriptors;
  for (auto& family : as_found) family.options.disable_auto_compactions = access != Access::write;
  auto fresh = std::make_shared<OpenDatabase>(false);
  OpenedDb db = nullptr;
  rocksdb::Status status = rocksdb::DB::Open(options, directory, as_found, &fresh->families, &db);
  fresh->own(std::exchange(db, nullptr));
  const std::scoped_lock lock{replacing};
  if (status.ok()) opened = std::move(fresh);
  return status;
}

// Opening writes a new manifest, and the write-ahead log's contents as tables.
rocksdb::Status Database::Handles::open_with_any_room() {
  last_opening = open_for_writing();
  if (is_lack_of_room(last_opening) && reserve_users == 0) {
    reserve.release();
    last_opening = open_for_writing();
    reserve.take_back(size());
  }
  room_at_last_opening = free_space(directory);
  next_look = Clock::now() + between_looks_at_disk;
  return last_opening;
}

void Database::Handles::open_for_reading() {
  // RocksDB's secondary mode answers a missing or shortened table by going back to older ones, in silence. Its
  // read-only mode is as safe beside a writer if every file is opened at once and none was removed meanwhile.
  for (int attempt = 0;; ++attempt) {
    if (attempt == max_open_attempts)
      throw StoreError("the store changes too quickly to be read beside its writer: use --server");
    const auto manifests = manifests_in(directory);
    opened = std::make_shared<OpenDatabase>(true);
    OpenedDb db = nullptr;
    const rocksdb::Status status =
        rocksdb::DB::OpenForReadOnly(database_options(access), directory, descriptors, &opened->families, &db);
    opened->own(std::exchange(db, nullptr));
    if (manifests == manifests_in(directory)) {
      check_opening(status, directory);
      break;
    }
  }
  // The writer may not have synced its last record yet, and only what is durable may be shown or signed.
  for (const auto& [name, size] : file_sizes(directory)) {
    if (name.ends_with(".log")) sync_if_present(directory / name);
  }
}

std::shared_ptr<OpenDatabase> Database::Handles::writable() {
  if (current()->is_read_only && !is_read_only(access)) {
    // A try reads the whole write-ahead log. A quota does not show in the free space.
    const bool may_open = free_space(directory) > room_at_last_opening || Clock::now() >= next_look;
    check(may_open ? open_with_any_room() : last_opening, "write to");
  }
  std::shared_ptr<OpenDatabase> database = current();
  if (has_failed.exchange(false)) {
    const rocksdb::Status resumed = database->db->Resume();
    if (!resumed.ok()) has_failed = true;
    check(resumed, "write to");
  }
  return database;
}

void Database::Handles::keep_reserve(std::size_t committed_bytes) {
  if (reserve_users != 0) return;
  if (reserve.is_short()) reserve.take_back(size());
  if (reserve.is_short()) check(rocksdb::Status::NoSpace("the room that is left is kept for pruning"), "write to");
  bytes_since_look += committed_bytes;
  if (bytes_since_look < bytes_between_reserve_checks && Clock::now() < next_look) return;
  bytes_since_look = 0;
  next_look = Clock::now() + between_looks_at_disk;
  reserved_bytes = reserve.is_needed() ? reserve.grow(size()) : 0;
}

// The write-ahead log is not compressed, and the room to turn it into tables must always be there.
void Database::Handles::limit_write_ahead(const OpenDatabase& database, std::size_t more_bytes) {
  const std::uintmax_t room = reserve_users != 0 ? free_space(directory) : reserved_bytes;
  if (room != 0 && unflushed_bytes != 0 && unflushed_bytes + more_bytes > room / 2) {
    check(database.flush(), "write to");
    unflushed_bytes = 0;
  }
  unflushed_bytes += more_bytes;
}

Database::~Database() {
  // Tables are a fraction of the write-ahead log's size, and quicker to open. If this fails, that log still has it all.
  const OpenDatabase& database = *handles_->opened;
  if (!database.is_read_only && (!handles_->has_failed || database.db->Resume().ok()))
    database.flush().PermitUncheckedError();
}

void Database::commit(const Batch& batch) {
  const std::scoped_lock lock{handles_->committing};
  const std::shared_ptr<OpenDatabase> database = handles_->writable();
  handles_->keep_reserve(batch.bytes());
  handles_->last_commit_bytes = batch.bytes();
  handles_->limit_write_ahead(*database, batch.bytes());
  // In one table with newer events, an erased range would overlap the whole log, and all of that would be rewritten.
  const bool needs_own_table = batch.writes_->HasDeleteRange();
  if (needs_own_table) check(database->flush(), "write to");
  keep_write_buffer_in_use(*database);
  rocksdb::WriteOptions options;
  options.sync = true;
  const std::unique_ptr<rocksdb::WriteBatch> sorted = SortedWrites::of(*batch.writes_, database->families);
  const rocksdb::Status status = database->db->Write(options, (sorted ? sorted : batch.writes_).get());
  if (!status.ok()) handles_->has_failed = true;
  check(status, "write to");
  if (needs_own_table) check(database->flush(), "write to");
}

void Database::with_reserve(const std::function<void()>& work) {
  Handles& handles = *handles_;
  const auto count_user = [&handles](int change) {
    const std::scoped_lock lock{handles.committing, handles.replacing};
    if (handles.reserve_users == 0) {
      handles.room_for_input = free_space(handles.directory);
      handles.reserve.release();
    }
    handles.reserve_users += change;
    if (handles.reserve_users == 0) {
      handles.reserve.take_back(handles.size());
      handles.room_for_input.reset();
    }
  };
  count_user(1);
  try {
    work();
  } catch (...) {
    count_user(-1);
    throw;
  }
  count_user(-1);
}

bool Database::admits_input(std::size_t bytes) {
  const std::scoped_lock lock{handles_->replacing};
  std::optional<std::uintmax_t>& room = handles_->room_for_input;
  if (!room) return true;
  if (bytes >= *room) return false;
  *room -= bytes;
  return true;
}

bool Database::is_short_of_room() const { return free_space(handles_->directory) < size(); }

std::uintmax_t Database::size() const { return handles_->size(); }

void Database::flush() {
  const std::scoped_lock lock{handles_->committing};  // A flush must not follow a commit that has just failed.
  check(handles_->writable()->flush(), "write to");
  handles_->unflushed_bytes = 0;
}

void Database::for_each_stray(
    const std::function<void(const std::string&, Family, std::string_view, std::string_view)>& visit) const {
  std::map<std::string, std::uintmax_t> files = file_sizes(handles_->directory);
  std::vector<rocksdb::LiveFileMetaData> tables;
  handles_->current()->db->GetLiveFilesMetaData(&tables);
  for (const rocksdb::LiveFileMetaData& table : tables) files.erase(std::filesystem::path{table.name}.filename());
  for (const auto& [name, size] : files) {
    rocksdb::SstFileReader table{rocksdb::Options{}};
    if (!name.ends_with(".sst") || !table.Open(handles_->directory / name).ok()) continue;
    for (const Family family : {Family::meta, Family::log}) {
      if (table.GetTableProperties()->column_family_name != family_names.at(static_cast<std::size_t>(family))) continue;
      const std::unique_ptr<rocksdb::Iterator> entry{table.NewIterator({})};
      for (entry->SeekToFirst(); entry->Valid(); entry->Next())
        visit(name, family, entry->key().ToStringView(), entry->value().ToStringView());
    }
  }
}

void Database::check_tables() const {
  std::vector<rocksdb::LiveFileMetaData> tables;
  handles_->current()->db->GetLiveFilesMetaData(&tables);
  for (const rocksdb::LiveFileMetaData& table : tables) {
    const rocksdb::Status status = rocksdb::VerifySstFileChecksum({}, {}, table.db_path + table.name);
    // It was there at the opening, so a writer has replaced it since. What is read of it is still checked.
    if (!status.IsPathNotFound()) check(status, "read");
  }
}

void Database::compact(Family family, std::optional<std::string_view> end) {
  std::unique_lock lock{handles_->committing};
  const std::shared_ptr<OpenDatabase> database = handles_->writable();
  check(database->flush(), "write to");
  lock.unlock();
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  const rocksdb::Slice last{end.value_or("")};
  const rocksdb::Status status =
      database->db->CompactRange(options, database->of(family), nullptr, end ? &last : nullptr);
  if (!status.IsManualCompactionPaused()) check(status, "compact");
}

std::uint64_t Database::mark() const { return handles_->current()->db->GetLatestSequenceNumber(); }

bool Database::has_snapshot_before(std::uint64_t mark) const {
  std::uint64_t oldest = 0;  // Zero if there is none.
  handles_->current()->db->GetIntProperty(rocksdb::DB::Properties::kOldestSnapshotSequence, &oldest);
  return oldest != 0 && oldest < mark;
}

void Database::stop_compacting() { handles_->current()->db->DisableManualCompaction(); }

void Database::drop_indexes() {
  const std::scoped_lock lock{handles_->committing};
  for (auto family = static_cast<std::size_t>(Family::identities); family < family_names.size(); ++family) {
    const rocksdb::ColumnFamilyDescriptor& descriptor = handles_->descriptors[family];
    auto next = std::make_shared<OpenDatabase>(*handles_->current());
    if (const rocksdb::Status status = next->db->DropColumnFamily(next->families[family]); !status.IsInvalidArgument())
      check(status, "empty the indexes of");  // An earlier try may have dropped it.
    check(next->db->CreateColumnFamily(descriptor.options, descriptor.name, &next->families[family]),
          "empty the indexes of");
    next->owners[family] = next->owner_of(next->families[family]);
    const std::scoped_lock replacing{handles_->replacing};
    handles_->opened.swap(next);
  }
}

struct Snapshot::View {
  explicit View(std::shared_ptr<const OpenDatabase> open)
      : database(std::move(open)), snapshot(database->is_read_only ? nullptr : database->db->GetSnapshot()) {}
  ~View() {
    if (snapshot != nullptr) database->db->ReleaseSnapshot(snapshot);
  }
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  std::shared_ptr<const OpenDatabase> database;
  const rocksdb::Snapshot* snapshot;  // Null if the database is only read: it never changes, and has no snapshots.
};

struct Scan::Bounds {
  std::shared_ptr<const OpenDatabase> database;
  std::string prefix;
  std::string end;
  rocksdb::Slice lower;
  rocksdb::Slice upper;
};

Scan::Scan() = default;
Scan::Scan(Scan&& other) noexcept = default;
Scan::~Scan() = default;

bool Scan::arrived() const {
  if (check_) check_();
  if (iterator_->Valid()) return true;
  check(iterator_->status(), "read");
  return false;
}

bool Scan::seek(std::string_view key) {
  iterator_->Seek(bounds_->prefix + std::string{key});
  return arrived();
}

bool Scan::seek_back(std::string_view key) {
  iterator_->SeekForPrev(bounds_->prefix + std::string{key});
  return arrived();
}

bool Scan::seek_last() {
  iterator_->SeekToLast();
  return arrived();
}

bool Scan::next() {
  iterator_->Next();
  return arrived();
}

bool Scan::previous() {
  iterator_->Prev();
  return arrived();
}

std::string_view Scan::key() const { return iterator_->key().ToStringView().substr(bounds_->prefix.size()); }
std::string_view Scan::value() const { return iterator_->value().ToStringView(); }

Snapshot::Snapshot(const Database& database) : view_(std::make_shared<View>(database.handles_->current())) {}

std::optional<std::string> Snapshot::get(Family family, std::string_view key) const {
  if (check_) check_();
  rocksdb::ReadOptions options;
  options.snapshot = view_->snapshot;
  std::string value;
  const rocksdb::Status status = view_->database->db->Get(options, view_->database->of(family), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check(status, "read");
  return value;
}

Scan Snapshot::scan(Family family, std::string_view prefix) const {
  Scan scan;
  scan.check_ = check_;
  scan.bounds_ = std::make_unique<Scan::Bounds>();
  Scan::Bounds& bounds = *scan.bounds_;
  bounds.database = view_->database;
  bounds.lower = bounds.prefix = prefix;
  bounds.upper = bounds.end = successor(bounds.prefix);
  rocksdb::ReadOptions options;
  options.snapshot = view_->snapshot;
  options.iterate_lower_bound = &bounds.lower;
  options.iterate_upper_bound = &bounds.upper;
  scan.iterator_.reset(view_->database->db->NewIterator(options, view_->database->of(family)));
  return scan;
}

// Growing by steps would copy a large batch again and again, each time to pages that are yet to be mapped.
Batch::Batch(const Database& database)
    : database_(database.handles_->current()),
      writes_(std::make_unique<rocksdb::WriteBatch>(
          std::min(database.handles_->last_commit_bytes * 3 / 2, largest_copied_batch))) {}
Batch::Batch(Batch&& other) noexcept = default;
Batch& Batch::operator=(Batch&& other) noexcept = default;
Batch::~Batch() = default;

void Batch::put(Family family, std::string_view key, std::string_view value) {
  check(writes_->Put(database_->of(family), key, value), "write to");
}

void Batch::erase(Family family, std::string_view key) {
  check(writes_->Delete(database_->of(family), key), "write to");
}

void Batch::erase_range(Family family, std::string_view from, std::string_view to) {
  check(writes_->DeleteRange(database_->of(family), from, to), "write to");
}

void Batch::for_each_put(const std::function<void(Family, std::string_view, std::string_view)>& visit) const {
  PutVisitor visitor;
  visitor.visit = [&](std::uint32_t id, std::string_view key, std::string_view value) {
    const auto id_of = [&](Family family) { return database_->of(family)->GetID(); };
    visit(*std::ranges::find(all_families, id, id_of), key, value);
  };
  check(writes_->Iterate(&visitor), "read");
}

bool Batch::empty() const { return writes_->Count() == 0; }
std::size_t Batch::bytes() const { return writes_->GetDataSize(); }

}  // namespace poolbook
