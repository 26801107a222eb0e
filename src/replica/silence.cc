#include "replica/silence.h"

#include <algorithm>
#include <utility>

namespace poolbook {

bool Silence::has_lasted(Duration patience) {
  const Instant now = std::chrono::steady_clock::now();
  if (lease_ != nullptr) heard_at_ = std::max(heard_at_, lease_->heard_at());
  const bool is_over = now >= heard_at_ + patience;
  if (!is_over && now < std::max(heard_at_, listened_at_) + patience / 3) return false;
  return !read_heartbeat() && is_over;
}

void Silence::note_write(Timestamp written_at, Instant absent_at) {
  const Duration age = std::clamp<Duration>(wall_time() - written_at, {}, std::chrono::days{1});
  wrote_at_ = std::max({wrote_at_, absent_at, std::chrono::steady_clock::now() - age});
}

// A writer with nothing to log beats three times in `patience`. One that has long been silent is asked after less
// often.
void Silence::listen(Duration patience) {
  const Instant now = std::chrono::steady_clock::now();
  const bool is_overdue = now >= wrote_at_ + patience;
  if (now >= (is_overdue ? listened_at_ : wrote_at_) + patience / 3) (void)read_heartbeat();
}

bool Silence::read_heartbeat() {
  const Instant asked_at = std::chrono::steady_clock::now();
  const std::string heartbeat = bucket_.heartbeat();
  const Instant last_asked_at = std::exchange(listened_at_, asked_at);
  const std::optional<std::string> last = std::exchange(heartbeat_, heartbeat);
  if (last == heartbeat) return false;
  note_write(parse_time(heartbeat.substr(0, heartbeat.find(' '))).value_or(Timestamp{}), last_asked_at);
  if (last) restart();
  return last.has_value();
}

}  // namespace poolbook
