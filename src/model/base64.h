#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace poolbook {

// The standard alphabet, with padding.
[[nodiscard]] std::string to_base64(std::string_view bytes);
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text);

}  // namespace poolbook
