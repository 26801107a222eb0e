#pragma once

#include <optional>

#include "model/change.h"
#include "store/index/event_index.h"

namespace poolbook {

// Returns whether a version is known by its uid and resourceVersion, and not by its content and time.
[[nodiscard]] bool is_numbered(const Version& version);

// Returns the digest by which a repeated input is recognised. Derived events are never input, and have none.
[[nodiscard]] std::optional<Identity> identity_of(const Event& event, const Change& change);

// Returns what the indexes of format 1 have for a numbered version. They tell duplicates until they have been rebuilt.
[[nodiscard]] Identity identity_in_format1(const Envelope& envelope, const Version& version);

}  // namespace poolbook
