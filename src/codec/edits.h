#pragma once

// Reads out of stored events what attribution needs. None of this is done at ingest.

#include <span>
#include <string_view>

#include "codec/json.h"
#include "model/edit.h"
#include "model/event.h"

namespace poolbook {

// Envelope::beside of a version that a watch delivered while it caught up. Unlike a list, it skips no version.
inline constexpr std::string_view resumed_member = R"("resumed":true)";

[[nodiscard]] bool is_resumed(const Envelope& envelope);

// Every field of an object, less what no client changes.
[[nodiscard]] Fields fields_of(Json object);

// What happened between two versions of one object. `before` is null if `after` is its first. A change is cut down to
// the fields that lie within `about`, unless that is empty.
[[nodiscard]] Edit read_edit(const Event* before, const Event& after, std::span<const std::string_view> about);

// The making of the object of which `version` is any version.
[[nodiscard]] Edit read_creation(const Event& version);

// `event` is a `kubernetes.audit`.
[[nodiscard]] Write read_write(const Event& event);

}  // namespace poolbook
