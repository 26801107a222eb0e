#include "codec/hashes.h"

#include <algorithm>

#include "model/base64.h"
#include "model/errors.h"

namespace poolbook {

std::string hash_text(const Digest& hash) { return to_base64(bytes_of(hash)); }

void write_hashes(JsonWriter& json, const std::vector<Digest>& hashes) {
  json.array([&] {
    for (const Digest& hash : hashes) json.value(hash_text(hash));
  });
}

std::optional<std::string> from_exact_base64(std::string_view text) {
  std::optional<std::string> bytes = from_base64(text);
  return bytes && to_base64(*bytes) == text ? bytes : std::nullopt;
}

Digest parse_hash(std::string_view base64) {
  const std::string bytes = from_exact_base64(base64).value_or("");
  Digest hash;
  if (bytes.size() != hash.size()) throw InputError("a hash is not 32 bytes in base64");
  std::ranges::copy(bytes, hash.begin());
  return hash;
}

std::vector<Digest> read_hashes(Json array) {
  std::vector<Digest> hashes;
  for (const Json hash : array.items()) hashes.push_back(parse_hash(hash.text()));
  return hashes;
}

}  // namespace poolbook
