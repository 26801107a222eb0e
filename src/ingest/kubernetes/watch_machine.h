#pragma once

// The list and watch protocol for one resource, without any I/O. RV is short for resourceVersion.
//
// A silent watch proves nothing: an API server whose watch cache has stalled keeps its watches open, and answers lists
// from etcd. So a watch that does not reach the server's newest RV, by an event or a bookmark, is checked against a
// list.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <variant>
#include <vector>

#include "model/time.h"

namespace poolbook::kube {

// Waits that double from a quarter of a second to half a minute. The jitter keeps a fleet from retrying in step.
class Backoff {
 public:
  explicit Backoff(std::uint32_t seed) : random_(seed) {}

  // Returns the next wait. It is no shorter than what the server asked for, up to five minutes.
  [[nodiscard]] Duration next(std::optional<Duration> retry_after = {}) {
    const Duration drawn{std::uniform_int_distribution{ceiling_.count() / 2, ceiling_.count()}(random_)};
    ceiling_ = std::min(ceiling_ * 2, longest);
    return std::max(drawn, std::min(retry_after.value_or(Duration{}), longest_asked_for));
  }

  void reset() { ceiling_ = shortest; }

 private:
  static constexpr Duration shortest = std::chrono::milliseconds{250};
  static constexpr Duration longest = std::chrono::seconds{30};
  static constexpr Duration longest_asked_for = std::chrono::minutes{5};

  std::minstd_rand random_;
  Duration ceiling_ = shortest;
};

// The requests that the machine asks its driver to make.
struct ListPage {
  std::string token;  // Empty for the first page.
  int limit = 0;
  bool operator==(const ListPage&) const = default;
};
struct Probe {  // Ask for the server's newest RV.
  bool operator==(const Probe&) const = default;
};
struct CheckPage {  // Read a page of the list, and store nothing.
  ListPage page;
  bool operator==(const CheckPage&) const = default;
};
struct Follow {
  std::string from;
  std::chrono::seconds timeout{};
  bool operator==(const Follow&) const = default;
};

struct Step {
  std::variant<ListPage, Probe, CheckPage, Follow> request;
  Duration delay{};
};

// The results that the driver reports back.
struct PageStored {
  std::string next_token;
  std::string resource_version;
  std::int64_t objects = 0;  // Recorded or not.
};
struct PageChecked {
  std::string next_token;
  std::string resource_version;
  std::vector<std::string> object_versions;
};
struct Probed {
  std::string resource_version;
};
struct StreamEnded {
  Duration lasted{};
};
struct Failure {
  int status = 0;  // Of the answer, or of an error within a stream. Zero for any other fault, the store's too.
  std::string reason;
  std::optional<Duration> retry_after;
  bool timed_out = false;
  bool too_large = false;
};

struct WatchStatus {
  enum class State {
    behind,
    caught_up,
    excused,  // The resource is optional, may not be read, and has never been recorded.
  };
  // Says when the watch fell behind, which can be some time before that was noticed.
  enum class Since { now, last_heard, last_up_to_date };

  State state = State::behind;
  std::string reason;
  Since since = Since::now;
  bool operator==(const WatchStatus&) const = default;
};

// After each call the driver records `status` if it has changed, and only then takes the step.
class WatchMachine {
 public:
  struct Settings {
    std::chrono::seconds timeout{};  // Of each watch request.
    bool optional = false;           // It is excused while forbidden, but only until something of it is stored.
    bool skips_ahead = false;        // As in Resource.
    std::uint32_t seed = 1;
  };

  // `position` is the RV up to which all is stored, or empty.
  WatchMachine(Settings settings, std::string position);

  [[nodiscard]] Step start();
  [[nodiscard]] Step on(const PageStored& page);
  [[nodiscard]] Step on(const Probed& probed);
  [[nodiscard]] Step on(const PageChecked& page);
  [[nodiscard]] Step on(const StreamEnded& end);
  [[nodiscard]] Step on(const Failure& failure);

  // Within a Follow, these report that the server has accepted the watch, and that all up to an RV is durable. `growth`
  // is the number of objects that the batch added, less those that it deleted.
  void stream_opened();
  void batch_stored(const std::string& resource_version, std::int64_t growth = 0);

  [[nodiscard]] const WatchStatus& status() const { return status_; }
  // Returns whether all is stored that the server held when it last told its newest RV, in a probe or a list's first
  // page.
  [[nodiscard]] bool is_up_to_date() const;

 private:
  Step take(Step step);
  Step list_afresh(Duration delay = {});
  Step check_against_list();
  Step follow_towards(const std::string& head);
  Step follow();
  void fall_behind(std::string reason, WatchStatus::Since since = WatchStatus::Since::now);
  void note_if_caught_up();

  Settings settings_;
  Backoff backoff_;
  WatchStatus status_;
  Step step_;
  int page_limit_;
  std::string position_;
  std::string head_;       // The server's newest RV before the present stream began.
  bool drained_ = false;   // A list showed that nothing is left to read, though `position_` is short of `head_`.
  bool advanced_ = false;  // The present stream has moved `position_`.
  // How many objects there are at `position_`. A resumed watch does not know that until its first check.
  std::optional<std::int64_t> objects_;
  std::int64_t listed_objects_ = 0;  // In the pages so far.
  std::string newest_listed_;        // The newest RV among those, or `position_` if that is newer.
  // A list showed changes that the watch has yet to deliver: it must move, and reach this RV.
  std::optional<std::string> awaited_;
};

}  // namespace poolbook::kube
