#pragma once

// Where in a cloud something is, written as CloudEvent::source is.

#include <string>
#include <string_view>

namespace poolbook {

// As far as a provider ID tells: on AWS that is only the region. Empty if it tells nothing.
[[nodiscard]] std::string place_of_instance(std::string_view provider_id);

// False only if the two surely differ.
[[nodiscard]] bool may_be_one_place(std::string_view one, std::string_view other);

}  // namespace poolbook
