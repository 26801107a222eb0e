#pragma once

// A log keeps its users' rules, so that a writer which is started without them still applies them.

#include <string>
#include <string_view>
#include <vector>

#include "codec/redaction/rules.h"
#include "model/submission.h"

namespace poolbook {

inline constexpr std::string_view redaction_cursor = "redaction rules";

// Reads the rules from the value of `redaction_cursor`.
[[nodiscard]] RedactionRules kept_rules(std::string_view cursor);

// Returns the `settings.redaction` event and the cursor that make `rules` the log's.
[[nodiscard]] std::vector<Item> items_keeping(const RedactionRules& rules);

}  // namespace poolbook
