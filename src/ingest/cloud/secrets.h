#pragma once

// Keeps Secrets and tokens out of what is stored without being understood. Both functions look through JSON's escapes
// and through base64, whole or cut short, and take compressed data to hold one.

#include <string_view>

namespace poolbook {

// Whether whole JSON, YAML or other text holds a Secret, a token or a bootstrap config. The word alone is no sign.
[[nodiscard]] bool shows_secret(std::string_view content);

// Whether a broken message could be part of one.
[[nodiscard]] bool may_hold_secret(std::string_view content);

}  // namespace poolbook
