#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <string>

#include "model/sequence.h"
#include "model/time.h"
#include "store/database.h"

namespace poolbook {

// The newest event in the log.
struct Head {
  Sequence seq;
  Timestamp clock;
};

// A store as it was after one commit: the log up to `head()`, and the indexes of exactly that much.
class StoreReading : public Snapshot {
 public:
  explicit StoreReading(const Database& database);
  [[nodiscard]] Head head() const { return head_; }
  // Empty if there is none.
  [[nodiscard]] std::string cursor(std::string_view key) const;

 private:
  Head head_;
};

void put_head(Batch& batch, Head head);
void put_cursor(Batch& batch, std::string_view key, std::string_view value);

// One data directory. Thread-safe, but for `start_indexes_afresh`.
class Store {
 public:
  enum class Mode { create_or_write, write, read };

  // Throws StoreError, naming the cause, if the directory is no store, is of a newer format, or has another writer.
  Store(const std::filesystem::path& directory, Mode mode);

  [[nodiscard]] StoreReading read() const { return StoreReading{database_}; }
  [[nodiscard]] Batch batch() const { return Batch{database_}; }
  // Returns once the batch is on disk.
  void commit(const Batch& batch);
  // Returns when the log has gone past `seq`, or after `timeout`.
  void wait_for_more(Sequence seq, Duration timeout) const;

  // False if they are of another version, or a rebuild was cut short.
  [[nodiscard]] bool indexes_are_current() const;
  void start_indexes_afresh();
  void mark_indexes_current();

  [[nodiscard]] const std::filesystem::path& directory() const { return directory_; }

 private:
  // Holds the directory against other writers.
  class Lock {
   public:
    Lock(const std::filesystem::path& directory, Mode mode);
    ~Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

   private:
    int file_ = -1;
  };

  std::filesystem::path directory_;
  Lock lock_;
  Database database_;
  mutable std::mutex mutex_;
  mutable std::condition_variable committed_;
};

}  // namespace poolbook
