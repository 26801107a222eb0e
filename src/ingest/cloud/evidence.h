#pragma once

// Clouds' entries, out of their wrappers, as `cloud.event`.

#include <optional>
#include <string_view>

#include "ingest/cloud/wrappers.h"
#include "ingest/files/entry.h"

namespace poolbook {

// Nothing if `json` is in no cloud's format. Throws InputError.
[[nodiscard]] std::optional<Entry> read_cloud_entry(std::string_view json, const Reading& reading);

// What is kept of a parcel that can never be read. Its content is withheld if it may hold a secret.
[[nodiscard]] Entry unreadable_parcel(const Parcel& parcel, std::string_view reason, const Reading& reading);

// The CloudEvent that held `parcel`, as an event of its sender's own. Data that shows a secret is replaced by its
// digest. Throws InputError.
[[nodiscard]] Entry own_cloudevent(const Parcel& parcel, const Reading& reading);

}  // namespace poolbook
