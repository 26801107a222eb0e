#pragma once

// Clouds' entries, out of their wrappers, as `cloud.event`.

#include <optional>
#include <string_view>

#include "ingest/cloud/wrappers.h"
#include "ingest/files/entry.h"

namespace poolbook {

// Nothing if `json` is in no cloud's format. Throws InputError.
[[nodiscard]] std::optional<Entry> read_cloud_entry(std::string_view json, const Reading& reading);

// Call this while handling the InputError that a parcel's content gave. Returns what is kept in its place, or throws
// the error on if it is one that a user can mend.
[[nodiscard]] Entry salvage(const Parcel& parcel, const Reading& reading);

}  // namespace poolbook
