#pragma once

// An event's line: what the API and exports give, and the event's Merkle leaf. Proofs rest on these exact bytes, so
// the line of a stored event must never change, unless a logged erasure alters it and the line says so.

#include <string>
#include <string_view>

#include "model/digest.h"
#include "model/event.h"

namespace poolbook {

// Without a newline.
[[nodiscard]] std::string line_of(const Event& event);

// The RFC 6962 hash of the line, in two steps: the data is known long before the envelope is.
[[nodiscard]] Sha256 start_leaf(std::string_view data);
[[nodiscard]] Digest finish_leaf(const Sha256& start, const Envelope& envelope);

// Reads a line back. Throws InputError, also for a version of line that this release does not know.
[[nodiscard]] Event parse_line(std::string_view line);

}  // namespace poolbook
