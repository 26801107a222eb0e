#pragma once

#include <chrono>
#include <optional>

#include "http/message.h"
#include "model/time.h"

namespace poolbook {

// Ends a request's reading of the store once its client has left or its time is up.
class QueryLimit {
 public:
  // A `timeout` of zero is none. Keeps a reference to `request`.
  QueryLimit(const Request& request, Duration timeout) : request_(request), timeout_(timeout) {}

  // Throws a 503 as HttpError.
  void check();
  // A stream goes at its client's pace.
  void lift_timeout() { timeout_ = {}; }

 private:
  using Clock = std::chrono::steady_clock;

  const Request& request_;
  Duration timeout_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point client_seen_ = start_;
};

}  // namespace poolbook
