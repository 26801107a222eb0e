#pragma once

#include <cstddef>
#include <string_view>

#include "model/errors.h"
#include "model/limits.h"

namespace poolbook {

// The limit on one JSON or YAML document, such as a List, which is held in memory whole.
inline constexpr std::size_t max_document_bytes = 256 * mebibyte;
// The limit on all the text that one YAML file's anchors and aliases repeat.
inline constexpr std::size_t max_alias_bytes = 16 * mebibyte;

// Well-formed JSON or YAML that is none of the formats that poolbook reads.
struct UnknownFormatError : InputError {
  using InputError::InputError;
};

// Throws the InputError that is being handled again, as the same type, with more words around its message.
[[noreturn]] void rethrow_with(std::string_view before, std::string_view after = {});

}  // namespace poolbook
