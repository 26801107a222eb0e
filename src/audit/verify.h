#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "audit/trust.h"

namespace poolbook {

// The keys and the checkpoint that an auditor brings.
struct TrustAnchors {
  std::vector<VerifierKey> keys;
  std::optional<Claim> checkpoint;  // One that was kept elsewhere.
};

// Hashes every event again from its data. Works beside a writer, and writes nothing.
// Throws StoreError if the store cannot be opened; all other damage is in the report.
[[nodiscard]] Report verify_store(const std::filesystem::path& directory, const TrustAnchors& anchors);

// Verifies a file as it streams by.
class FileVerifier {
 public:
  virtual ~FileVerifier() = default;
  // Takes each line that is not blank, the first too, without its ending. `number` counts from 1.
  // Returns false once there is no use in reading on.
  virtual bool add(std::string_view line, std::uint64_t number) = 0;
  [[nodiscard]] virtual Report finish() = 0;
};

// Returns a verifier for the kind of file that starts with `first_line`, which is empty for an empty file. Throws
// InputError if no such file can be verified.
[[nodiscard]] std::unique_ptr<FileVerifier> verifier_for(std::string_view first_line, const TrustAnchors& anchors);
// Returns a verifier of bundles, whose first `add` throws InputError for a header that cannot be read.
[[nodiscard]] std::unique_ptr<FileVerifier> bundle_verifier(const TrustAnchors& anchors);

}  // namespace poolbook
