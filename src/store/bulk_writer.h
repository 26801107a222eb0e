#pragma once

#include <utility>

#include "model/limits.h"
#include "store/store.h"

namespace poolbook {

// Commits any number of writes that need not be made together, in batches of a bounded size.
class BulkWriter {
 public:
  explicit BulkWriter(Store& store) : store_(store), batch_(store.batch()) {}

  // Returns the batch for the next write. A batch that is full is committed first.
  [[nodiscard]] Batch& next() {
    if (batch_.bytes() >= batch_bytes) finish();
    return batch_;
  }

  void finish() { store_.commit(std::exchange(batch_, store_.batch())); }

 private:
  static constexpr std::size_t batch_bytes = mebibyte;

  Store& store_;
  Batch batch_;
};

}  // namespace poolbook
