#include "replica/silence.h"

#include <algorithm>
#include <utility>

namespace poolbook {

bool Silence::has_lasted(Duration patience) {
  const Instant now = std::chrono::steady_clock::now();
  if (lease_ != nullptr) heard_at_ = std::max(heard_at_, lease_->heard_at());
  const bool is_over = now >= heard_at_ + patience;
  if (!is_over && now < std::max(heard_at_, listened_at_) + patience / 3) return false;
  const std::string heartbeat = bucket_.heartbeat();
  listened_at_ = now;
  if (std::exchange(heartbeat_, heartbeat).value_or(heartbeat) == heartbeat) return is_over;
  restart();
  return false;
}

}  // namespace poolbook
