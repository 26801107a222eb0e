#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "codec/redaction/redaction.h"
#include "model/change.h"
#include "model/event.h"

namespace poolbook {

// Gives the secret from which a store's fingerprints are made. It is asked only when one is needed.
using FingerprintSecret = std::function<std::string()>;

struct RedactedData {
  std::string json;
  std::set<std::string> paths;  // Where something was taken out.
};

// Returns the data of a version or of evidence with placeholders, or nothing if it needs none. Only a version gets
// fingerprints: nothing is compared with evidence, and its copies from two senders must stay equal.
[[nodiscard]] std::optional<RedactedData> redact_event(const Event& event, const Change& change,
                                                       const Redaction& redaction, const FingerprintSecret& secret);

}  // namespace poolbook
