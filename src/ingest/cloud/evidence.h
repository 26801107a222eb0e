#pragma once

// Turns clouds' entries, once they are out of their wrappers, into `cloud.event` inputs.

#include <optional>
#include <string_view>

#include "ingest/cloud/wrappers.h"
#include "ingest/files/entry.h"

namespace poolbook {

// Returns nothing if `json` is in no cloud's format. Throws InputError.
[[nodiscard]] std::optional<Entry> read_cloud_entry(std::string_view json, const ReadContext& context);

// Returns what is kept of a message that can never be read. Its content is withheld if it may hold a secret.
[[nodiscard]] Entry unreadable_message(const WrappedMessage& wrapped, std::string_view reason,
                                       const ReadContext& context);

// Returns the CloudEvent that held `wrapped`, as an event of its sender's own. Data that shows a secret is replaced by
// its digest. Throws InputError.
[[nodiscard]] Entry own_cloudevent(const WrappedMessage& wrapped, const ReadContext& context);

}  // namespace poolbook
