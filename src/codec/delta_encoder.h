#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>

#include "model/submission.h"

namespace poolbook {

// Encodes each version as a difference from the last one of its object, to spare the writer that work. The writer uses
// the result only if it stored that same text last. This keeps no text alive. Not thread-safe.
class DeltaEncoder {
 public:
  void pack(Input& input);

 private:
  // The key is the uid's hash, which will do for a guess.
  std::unordered_map<std::size_t, std::weak_ptr<const std::string>> last_by_uid_;
  std::size_t tidy_at_size_ = 0;
};

}  // namespace poolbook
