#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "audit/trust.h"

namespace poolbook {

// What an auditor brings.
struct Anchors {
  std::vector<VerifierKey> keys;
  std::optional<Claim> checkpoint;  // One that was kept elsewhere.
};

// Hashes every event again from its data. Works beside a writer, and writes nothing.
// Throws StoreError if the store cannot be opened; all other damage is in the report.
[[nodiscard]] Report verify_store(const std::filesystem::path& directory, const Anchors& anchors);

// Verifies a file as it streams by.
class FileVerifier {
 public:
  virtual ~FileVerifier() = default;
  // Takes each line that is not blank, the first too, without its ending. `number` counts from 1.
  // Returns false once there is no use in reading on.
  virtual bool add(std::string_view line, std::uint64_t number) = 0;
  [[nodiscard]] virtual Report finish() = 0;
};

// For the kind of file that starts with `first_line`, which is empty if the file is.
// Throws InputError if it is of no kind that can be verified.
[[nodiscard]] std::unique_ptr<FileVerifier> verifier_for(std::string_view first_line, const Anchors& anchors);

}  // namespace poolbook
