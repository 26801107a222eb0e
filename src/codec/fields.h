#pragma once

// Strict readers for the fields that rules depend on. Absent is fine; the wrong form throws Flaw.

#include <stdexcept>
#include <string>
#include <vector>

#include "codec/json.h"
#include "model/facts.h"

namespace poolbook {

// A field is malformed. Guessing at its meaning would give confident wrong answers.
struct Flaw : std::runtime_error {
  Flaw(std::string_view field, std::string_view expected);
};

[[nodiscard]] std::optional<Count> count_of(Json parent, std::string_view field);
[[nodiscard]] std::vector<Json> list_of(Json parent, std::string_view field);
[[nodiscard]] std::vector<std::string> strings_of(Json parent, std::string_view field);

}  // namespace poolbook
