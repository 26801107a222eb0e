#pragma once

#include <optional>

#include "model/change.h"
#include "store/index/event_index.h"

namespace poolbook {

// Whether a version is known by its uid and resourceVersion. Any other is known by its content and its time.
[[nodiscard]] bool is_numbered(const Version& version);

// What is the same when an input comes twice. Derived events never come in, and have none.
[[nodiscard]] std::optional<Identity> identity_of(const Event& event, const Change& change);

}  // namespace poolbook
