#include "replica/failure_detector.h"

#include <algorithm>
#include <utility>

namespace poolbook {

bool FailureDetector::has_timed_out(Duration timeout) {
  const Instant now = std::chrono::steady_clock::now();
  if (lease_ != nullptr) heard_at_ = std::max(heard_at_, lease_->heard_at());
  const bool is_over = now >= heard_at_ + timeout;
  if (!is_over && now < std::max(heard_at_, listened_at_) + timeout / 3) return false;
  return !read_keepalive() && is_over;
}

void FailureDetector::note_write(Timestamp written_at, Instant absent_at) {
  const Duration age = std::clamp<Duration>(wall_time() - written_at, {}, std::chrono::days{1});
  wrote_at_ = std::max({wrote_at_, absent_at, std::chrono::steady_clock::now() - age});
}

// A writer with nothing to log writes a keepalive three times in `timeout`. One that has long been silent is asked
// after less often.
void FailureDetector::listen(Duration timeout) {
  const Instant now = std::chrono::steady_clock::now();
  const bool is_overdue = now >= wrote_at_ + timeout;
  if (now >= (is_overdue ? listened_at_ : wrote_at_) + timeout / 3) (void)read_keepalive();
}

bool FailureDetector::read_keepalive() {
  const Instant asked_at = std::chrono::steady_clock::now();
  const std::string keepalive = bucket_.keepalive();
  const Instant last_asked_at = std::exchange(listened_at_, asked_at);
  const std::optional<std::string> last = std::exchange(keepalive_, keepalive);
  if (last == keepalive) return false;
  note_write(parse_time(keepalive.substr(0, keepalive.find(' '))).value_or(Timestamp{}), last_asked_at);
  if (last) restart();
  return last.has_value();
}

}  // namespace poolbook
