#include "lock_flags.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "duration_flag.h"

namespace poolbook {

void LockFlags::add_to(Command& command, Flag bucket) {
  command.flag("--bucket-lock", "DURATION", period_, "Have Object Lock keep each segment and base this long")
      .needs(bucket);
  command.flag("--bucket-lock-mode", "MODE", mode_, "Object Lock's mode")
      .one_of({"governance", "compliance"})
      .needs(bucket);
}

std::optional<aws::ObjectLock> LockFlags::lock() const {
  if (!period_) return std::nullopt;
  return aws::ObjectLock{boost::to_upper_copy(mode_),
                         keeping_period("--bucket-lock", *period_, std::chrono::minutes{1})};
}

}  // namespace poolbook
