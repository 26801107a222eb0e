#pragma once

#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "http/access/export_notes.h"

namespace poolbook {

// What is known of one request, as far as its handling got.
struct Visit {
  std::string operation;  // Empty if it found no route.
  Demand demand{.role = Role::none};
  Caller caller;
  std::string address;
  bool is_admitted = false;
};

[[nodiscard]] Input export_input(const ExportRecord& record);

// Writes the `access.*` events. What cannot be written is kept, within bounds, until it can. Thread-safe.
class AccessLog {
 public:
  static constexpr std::chrono::minutes default_interval{1};

  // Logs the export notes in the store's spool at once. Logs new notes and the tallies every `interval` and at the end.
  AccessLog(std::filesystem::path store, Sink& sink, Duration interval = default_interval);
  ~AccessLog();
  AccessLog(const AccessLog&) = delete;
  AccessLog& operator=(const AccessLog&) = delete;

  // Returns once the record is durable, or has been kept for later.
  void log_export(const ExportRecord& record);

  void count_read(const Visit& visit);
  void count_refusal(const Visit& visit, int status);

 private:
  struct Tally {
    Timestamp first;
    Timestamp last;
    std::size_t count = 0;
    std::map<std::string, std::size_t> operations;
    std::map<std::string, std::size_t> statuses;
    std::set<std::string> addresses;
  };
  using TallyKey = std::tuple<EventType, Caller::Via, std::string>;

  [[nodiscard]] static Input input_of(const TallyKey& key, const Tally& tally);
  Tally& count(EventType type, const Visit& visit);  // Needs the lock.
  // Logs what was kept for later, and then `more`. Returns whether it could.
  bool write(std::vector<Item> more);
  void flush();

  std::filesystem::path store_;
  Sink& sink_;
  std::mutex mutex_;
  std::map<TallyKey, Tally> tallies_;
  std::vector<Item> unwritten_;
  std::jthread thread_;
};

}  // namespace poolbook
