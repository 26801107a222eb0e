#pragma once

#include <filesystem>
#include <optional>

#include "codec/redaction/redaction.h"

namespace poolbook {

// Returns the secret behind a store's fingerprints, which no export, bundle, backup or bucket holds. It is the signing
// key if one is given, so that all writers of a bucket agree. Otherwise it is a file in the store's directory, made on
// first use. Throws InputError if the key cannot be read. The result is thread-safe, and throws StoreError.
[[nodiscard]] FingerprintSecret fingerprint_secret(const std::filesystem::path& directory,
                                                   const std::optional<std::filesystem::path>& signing_key);

}  // namespace poolbook
