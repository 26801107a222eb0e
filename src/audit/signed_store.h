#pragma once

#include <memory>

#include "audit/signing_files.h"
#include "store/store.h"

namespace poolbook {

// A store opened for reading, and a checkpoint of its own that fits what is read, whatever a server beside it does.
struct SignedStore {
  std::optional<LastSigned> last_signed;  // Unset if nothing was ever signed, or there is a `fault`.
  std::string fault;                      // Why the checkpoint cannot be read.
  std::unique_ptr<Store> store;
};

// Throws StoreError as Store does.
[[nodiscard]] SignedStore open_signed_store(const std::filesystem::path& directory);

}  // namespace poolbook
