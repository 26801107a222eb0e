#pragma once

// Two ways to write a text down against an earlier one, its base. Reading throws StoreError if it is damaged.

#include <optional>
#include <string>
#include <string_view>

#include "model/difference.h"

namespace poolbook {

// A zstd frame with the base as its prefix.
[[nodiscard]] std::string difference_from(std::string_view base, std::string_view data);
// The text again, with `ending` after it.
[[nodiscard]] std::string with_difference(std::string_view base, std::string_view difference,
                                          std::string_view ending = {});

// A heartbeat changes a few timestamps in place. Listing those takes a tenth of zstd's time, and half its bytes.
// Nothing if more has changed. schema/log.capnp has the format.
[[nodiscard]] std::optional<std::string> patch_from(std::string_view base, std::string_view data);
[[nodiscard]] std::string with_patch(std::string_view base, std::string_view patch);

// Whichever of the two suits a version of an object.
[[nodiscard]] Difference difference_between(std::string_view base, std::string_view data);

}  // namespace poolbook
