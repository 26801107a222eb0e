#pragma once

#include <string>

#include "store/bulk_writer.h"
#include "store/log/base.h"
#include "store/temporary_directory.h"

namespace poolbook {

// A temporary store of a base and some events of another log, which keep their seqs. It proves nothing.
// Throws StoreError.
class Excerpt {
 public:
  explicit Excerpt(Head base);

  void add_scope(std::string name, std::string bytes) { base_.scopes.emplace(std::move(name), std::move(bytes)); }
  // The newest event must be added last. Those up to the base become its kept events.
  void add(const Event& event);
  // Returns the store, whose indexes the caller must rebuild.
  [[nodiscard]] Store& finish();

 private:
  TemporaryDirectory directory_;
  Store store_{directory_.path(), Store::Mode::create_or_write};
  BulkWriter writer_{store_};
  Base base_;
  Head head_;
};

}  // namespace poolbook
