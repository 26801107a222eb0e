#pragma once

// SHA-256 hashes as proofs write them: in base64.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/digest.h"

namespace poolbook {

[[nodiscard]] std::string hash_text(const Digest& hash);
// Writes the hashes as a JSON array.
void write_hashes(JsonWriter& json, const std::vector<Digest>& hashes);

// Decodes base64, but only if `text` is the canonical spelling of its bytes.
[[nodiscard]] std::optional<std::string> from_exact_base64(std::string_view text);
// Both throw InputError.
[[nodiscard]] Digest parse_hash(std::string_view base64);
[[nodiscard]] std::vector<Digest> read_hashes(Json array);

}  // namespace poolbook
