#pragma once

#include <string>
#include <vector>

#include "http/call.h"

namespace poolbook {

// Why requests had better go to another replica; empty if there is no reason. Anyone may read these, so they name no
// namespace, cluster or file. A gap in coverage is none: every replica has it, and history is wanted most just then.
// For queries alone, what keeps it from storing is none either, and nor is a bucket that gives no answer.
[[nodiscard]] std::vector<std::string> reasons_not_ready(const Service& service, bool for_queries = false);

}  // namespace poolbook
