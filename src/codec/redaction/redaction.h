#pragma once

// Takes secrets out of an event's data. Pure.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "codec/redaction/rules.h"

namespace poolbook {

// Says what redaction takes out.
struct Redaction {
  PathPatterns patterns;      // A user's rules.
  bool with_defaults = true;  // Also what secret_keys.h and secret_texts.h find.
};

// Gives the text to put in place of `value`, which was found at `path`.
using Substitute = std::function<std::string(KeyPath path, std::string_view value)>;

// Returns `json` with each secret value replaced, or nothing if it holds none. A path matches at any depth, through
// arrays, in JSON patches, in lists of names and values, and in JSON within a string, as kubectl's
// last-applied-configuration is. Placeholders are left as they are. `json` is valid and has no whitespace.
[[nodiscard]] std::optional<std::string> redact(std::string_view json, const Redaction& redaction,
                                                const Substitute& substitute);

}  // namespace poolbook
