#pragma once

#include <optional>
#include <string>

#include "model/time.h"

namespace poolbook {

// An old version of an object in a bucket, which the bucket refused to delete.
struct LockedObject {
  std::string url;
  std::string version;
  std::optional<Timestamp> until;  // When its Object Lock ends.
  bool has_legal_hold = false;
  std::string refusal;  // In the words of the bucket's server.
};

}  // namespace poolbook
