#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>

#include "model/submission.h"

namespace poolbook {

// Writes each version down against the last one of its object that it was shown, so that the writer need not. The
// writer takes that only if it stored that very text last. Keeps no text alive. Not thread-safe.
class Packer {
 public:
  void pack(Input& input);

 private:
  // By the uid's hash, which will do for a guess.
  std::unordered_map<std::size_t, std::weak_ptr<const std::string>> last_by_uid_;
  std::size_t tidy_at_size_ = 0;
};

}  // namespace poolbook
