#include "audit/fingerprint_secret.h"

#include <fmt/core.h>
#include <openssl/rand.h>

#include <memory>
#include <mutex>

#include "audit/signing_files.h"
#include "model/errors.h"
#include "store/files.h"

namespace poolbook {
namespace {

constexpr std::string_view fingerprint_key_file = "redaction.key";

std::string read_or_make_secret(const std::filesystem::path& file) try {
  if (!std::filesystem::exists(file)) {
    const std::filesystem::path draft = file.string() + ".new";
    std::filesystem::remove(draft);
    Digest random{};
    if (RAND_priv_bytes(random.data(), static_cast<int>(random.size())) != 1 ||
        !write_new_file(draft, to_hex(bytes_of(random)) + '\n', private_key_mode)) {
      throw std::system_error(errno, std::generic_category());
    }
    std::filesystem::rename(draft, file);
    sync_if_present(file.parent_path());
  }
  std::string secret = read_saved_text(file);
  if (secret.size() < 2 * sizeof(Digest)) throw InputError("it is too short to be a key; remove it to have one made");
  return secret;
} catch (const std::runtime_error& failure) {
  throw StoreError(fmt::format("cannot use {}: {}", file.string(), failure.what()));
}

}  // namespace

FingerprintSecret fingerprint_secret(const std::filesystem::path& directory,
                                     const std::optional<std::filesystem::path>& signing_key) {
  struct Known {
    std::mutex mutex;
    std::string secret;
  };
  const auto known = std::make_shared<Known>();
  if (signing_key) known->secret = read_saved_text(*signing_key);
  return [known, file = directory / fingerprint_key_file] {
    const std::scoped_lock lock{known->mutex};
    if (known->secret.empty()) known->secret = read_or_make_secret(file);
    return known->secret;
  };
}

}  // namespace poolbook
