#pragma once

// Reads out of stored events what attribution needs. None of this is done at ingest.

#include <span>
#include <string_view>

#include "codec/json.h"
#include "model/edit.h"
#include "model/event.h"

namespace poolbook {

// This Envelope::beside marks a version that a watch delivered while catching up, so none was skipped.
inline constexpr std::string_view resumed_member = R"("resumed":true)";

[[nodiscard]] bool is_resumed(const Envelope& envelope);

// Returns every field of an object, less what no client changes.
[[nodiscard]] Fields fields_of(Json object);

// Returns what happened between two versions of one object. `before` is null if `after` is its first. A change is cut
// down to the fields that lie within `about`, unless that is empty.
[[nodiscard]] Edit read_edit(const Event* before, const Event& after, std::span<const std::string_view> about);

// Returns the creation of an object, from any of its versions.
[[nodiscard]] Edit read_creation(const Event& version);

// Returns the write that a `kubernetes.audit` event records.
[[nodiscard]] Write read_write(const Event& event);

}  // namespace poolbook
