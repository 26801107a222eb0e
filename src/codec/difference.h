#pragma once

// Two ways to write a text down against an earlier one, its base. Reading throws StoreError if it is damaged.

#include <optional>
#include <string>
#include <string_view>

#include "model/difference.h"

namespace poolbook {

// Returns `data` as a zstd frame that has the base as its prefix.
[[nodiscard]] std::string difference_from(std::string_view base, std::string_view data);
// Undoes `difference_from`, and appends `ending`.
[[nodiscard]] std::string with_difference(std::string_view base, std::string_view difference,
                                          std::string_view ending = {});

// Lists the few timestamps that a heartbeat changes in place, in a tenth of zstd's time and half its bytes. Returns
// nothing if more has changed. schema/log.capnp has the format.
[[nodiscard]] std::optional<std::string> patch_from(std::string_view base, std::string_view data);
[[nodiscard]] std::string with_patch(std::string_view base, std::string_view patch);

// Returns a patch if one will do, and else a zstd frame.
[[nodiscard]] Difference difference_between(std::string_view base, std::string_view data);

}  // namespace poolbook
