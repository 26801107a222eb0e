#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace poolbook {

// The JSON of an unquoted scalar that Kubernetes reads as null, a boolean or a number, by YAML 1.1: `yes` is true and
// `010` is 8. Nothing for one that it reads as a string, which includes dates and times.
[[nodiscard]] std::optional<std::string> typed_yaml_scalar(std::string_view text);

}  // namespace poolbook
