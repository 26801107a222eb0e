#pragma once

// Keeps Secrets and tokens out of what is stored without being understood. Both functions look through JSON's escapes
// and through base64, whole or cut short, and take compressed data to hold one.

#include <string_view>

namespace poolbook {

// Returns whether a text holds a Secret, a token or a bootstrap config. The word "secret" alone is no sign.
[[nodiscard]] bool shows_secret(std::string_view content);

// Returns whether a broken message could be part of a Secret, a token or a bootstrap config.
[[nodiscard]] bool may_hold_secret(std::string_view content);

}  // namespace poolbook
