#pragma once

#include <filesystem>
#include <optional>

#include "model/submission.h"
#include "store/store.h"

namespace poolbook {

// Signs the store's checkpoints. Thread-safe.
class Signer {
 public:
  // `writer` is null where the store is only read.
  Signer(const Store& store, const std::optional<std::filesystem::path>& key_file, Sink* writer);
};

}  // namespace poolbook
