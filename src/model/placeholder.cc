#include "model/placeholder.h"

#include <fmt/core.h>
#include <openssl/hmac.h>

#include <algorithm>

namespace poolbook {
namespace {

constexpr std::size_t key_id_digits = 6;
constexpr std::size_t fingerprint_digits = 16;

Digest hmac_sha256(std::string_view key, const Digest& message) {
  Digest mac{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), message.data(), message.size(), mac.data(), nullptr);
  return mac;
}

std::string first_hex_digits(const Digest& digest, std::size_t count) {
  return to_hex(bytes_of(digest).substr(0, count / 2));
}

// Takes a colon and that many hexadecimal digits from the front of `text`, if they are there.
bool take_hex_part(std::string_view& text, std::size_t digits) {
  if (!text.starts_with(':') || text.size() <= digits ||
      text.substr(1, digits).find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return false;
  text.remove_prefix(1 + digits);
  return true;
}

// The first placeholder in `text`, up to the end of its key's name. Empty if there is none.
std::string_view first_placeholder_key(std::string_view text) {
  const std::size_t start = std::min(text.find(redacted_word), text.find(erased_word));
  if (start == std::string_view::npos) return {};
  std::string_view rest = text.substr(text.find(']', start) + 1);
  take_hex_part(rest, key_id_digits);
  return text.substr(start, text.size() - rest.size() - start);
}

}  // namespace

Fingerprinter::Fingerprinter(std::string_view store_secret, std::string_view sender)
    : key_(hmac_sha256(store_secret, digest_of_parts({"poolbook fingerprint key", sender}))) {}

std::string Fingerprinter::placeholder(std::string_view word, std::string_view scope, std::string_view value) const {
  return fmt::format(
      "{}:{}:{}", word, first_hex_digits(sha256(bytes_of(key_)), key_id_digits),
      first_hex_digits(hmac_sha256(bytes_of(key_), digest_of_parts({scope, value})), fingerprint_digits));
}

bool is_placeholder(std::string_view text) {
  if (!text.starts_with(redacted_word) && !text.starts_with(erased_word)) return false;
  text.remove_prefix(text.find(']') + 1);
  return text.empty() ||
         (take_hex_part(text, key_id_digits) && take_hex_part(text, fingerprint_digits) && text.empty());
}

bool holds_placeholder(std::string_view text) { return !first_placeholder_key(text).empty(); }

bool are_redacted_alike(std::string_view one, std::string_view other) {
  return first_placeholder_key(one) == first_placeholder_key(other);
}

}  // namespace poolbook
