#pragma once

#include <optional>
#include <string>

#include "common/command_line.h"
#include "net/aws/s3.h"

namespace poolbook {

// Object Lock, for each command that adds to a bucket's log.
class LockFlags {
 public:
  void add_to(Command& command, Flag bucket);
  // Throws InputError.
  [[nodiscard]] std::optional<aws::ObjectLock> lock() const;

 private:
  std::optional<std::string> period_;
  std::string mode_ = "governance";
};

}  // namespace poolbook
