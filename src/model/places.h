#pragma once

// Where in a cloud something is, written as CloudEvent::source is.

#include <string>
#include <string_view>

namespace poolbook {

// The segment that follows the segment `collection`, in any case, in a resource's path. Empty if there is none.
[[nodiscard]] std::string segment_after(std::string_view path, std::string_view collection);

// As far as a provider ID tells: on AWS that is only the region. Empty if it tells nothing.
[[nodiscard]] std::string place_of_instance(std::string_view provider_id);

// False only if the two surely differ.
[[nodiscard]] bool may_be_one_place(std::string_view one, std::string_view other);

}  // namespace poolbook
