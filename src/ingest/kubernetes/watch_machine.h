#pragma once

// The list and watch protocol for one resource, without any I/O. RV is short for resourceVersion.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "ingest/kubernetes/backoff.h"

namespace poolbook::kube {

// What the driver is to do next.
struct ListPage {
  std::string token;  // Empty for the first page.
  int limit = 0;
  bool operator==(const ListPage&) const = default;
};
struct Probe {  // Ask for the server's newest RV.
  bool operator==(const Probe&) const = default;
};
struct Follow {
  std::string from;
  std::chrono::seconds timeout{};
  bool operator==(const Follow&) const = default;
};

struct Step {
  std::variant<ListPage, Probe, Follow> request;
  Duration delay{};
};

// What came of it.
struct PageStored {
  std::string next_token;
  std::string resource_version;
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

struct Standing {
  enum class State {
    behind,
    caught_up,
    excused,  // The resource is optional, and may not be read.
  };
  State state = State::behind;
  std::string reason;
  bool since_last_heard = false;  // It fell behind some time before that was noticed.
  bool operator==(const Standing&) const = default;
};

// After each call the driver records `standing` if it has changed, and only then takes the step.
class WatchMachine {
 public:
  struct Settings {
    std::chrono::seconds timeout{};  // Of each watch request.
    bool optional = false;
    std::uint32_t seed = 1;
  };

  // `position` is the RV up to which all is stored, or empty.
  WatchMachine(Settings settings, std::string position);

  [[nodiscard]] Step start();
  [[nodiscard]] Step on(const PageStored& page);
  [[nodiscard]] Step on(const Probed& probed);
  [[nodiscard]] Step on(const StreamEnded& end);
  [[nodiscard]] Step on(const Failure& failure);

  // Within a Follow: the server has accepted it; all up to an RV is durable.
  void stream_opened();
  void batch_stored(const std::string& resource_version);

  [[nodiscard]] const Standing& standing() const { return standing_; }

 private:
  Step take(Step step);
  Step list_afresh(Duration delay = {});
  Step follow();
  void fall_behind(std::string reason, bool since_last_heard = false);
  void note_if_caught_up();

  Settings settings_;
  Backoff backoff_;
  Standing standing_;
  Step step_;
  int page_limit_;
  std::string position_;
  std::string head_;       // The server's newest RV before the present stream began.
  bool drained_ = false;   // Nothing is left of the backlog, though `position_` is short of `head_`.
  bool advanced_ = false;  // The present stream has moved `position_`.
};

}  // namespace poolbook::kube
