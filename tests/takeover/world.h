#pragma once

// True time, chance, and one bucket with the faults of a network in front of it.

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/time.h"

namespace poolbook::simulation {

using Task = std::function<void()>;

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* violation) {
  if (!holds) throw Violation{violation};
}

struct Segment {
  enum class Kind { claim, commit, resignation };

  Kind kind = Kind::commit;
  std::uint64_t number = 0;
  std::uint64_t hash = 0;  // Unique, as its bytes are.
  std::uint64_t previous_hash = 0;
  std::uint64_t author = 0;  // The ID of a cache.
  std::uint64_t term = 0;
  Timestamp written_at;
  Duration timeout{};
  Duration landed_at{};  // In true time. Only the checks read it.
};

// How often each thing of interest has happened.
using Tally = std::map<std::string, std::uint64_t>;

class World {
 public:
  explicit World(std::uint64_t seed) : random_(seed) {}

  [[nodiscard]] std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
  [[nodiscard]] bool chance(std::uint64_t percent) { return below(100) < percent; }
  [[nodiscard]] Duration up_to(Duration longest) { return Duration{below(longest.count() + 1)}; }
  [[nodiscard]] std::uint64_t unique() { return ++last_unique_; }

  [[nodiscard]] Duration now() const { return now_; }
  void after(Duration delay, Task task) { agenda_.emplace(now_ + delay, std::move(task)); }
  void run_for(Duration time);

  // Sends a request to the bucket, which calls `serve` never, once or twice, and perhaps after the sender has given up.
  // `hear` is told whether an answer came, which is that of the last `serve`.
  void send(bool is_cut_off, const Task& serve, const std::function<void(bool is_answered)>& hear);

  // Serves a PUT with `If-None-Match: *`. Throws Violation if the segment forks the log.
  [[nodiscard]] bool create(Segment segment);
  // Serves a GET of a segment's own object.
  [[nodiscard]] std::optional<Segment> get(std::uint64_t number) const;

  std::vector<Segment> log;                  // The first segment that was ever stored under each number.
  std::map<std::uint64_t, Segment> objects;  // The segments' own, which merges delete and late uploads bring back.
  std::uint64_t last_merged = 0;             // The log up to here is in merged objects.
  std::uint64_t first_kept = 1;              // Merged segments before this one have been pruned.
  std::optional<std::uint64_t> lost;         // A segment whose own object is missing until somebody puts it back.
  std::string change_token;
  std::vector<Segment> acknowledged;
  std::string keepalive;
  Duration keepalive_at{};
  std::uint64_t lease_renewals = 0;

  std::uint64_t percent_faulty = 0;  // Of requests, and a tenth of that of writes to a disk.
  Duration outage_until{};
  Tally tally;

 private:
  std::mt19937_64 random_;
  std::uint64_t last_unique_ = 0;
  Duration now_{};
  std::multimap<Duration, Task> agenda_;
};

}  // namespace poolbook::simulation
