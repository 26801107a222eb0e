#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/actor.h"

namespace poolbook {

// The answer when each of `fitting` is known and could have done it. Of several with one name, the first is cited.
[[nodiscard]] Actor one_or_all(const std::vector<Actor>& fitting);

// The fields that a type of history item or of action is about. None stands for all that its event changed.
[[nodiscard]] std::span<const std::string_view> fields_behind(std::string_view type);

// Whether the name that signed in is a person's, going by how Kubernetes and the clouds name their own and their
// robots.
[[nodiscard]] bool is_person(const Actor& actor);

}  // namespace poolbook
