#pragma once

// The reasons of gaps that answers depend on. They are in logs, so their words must not change.

#include <string_view>

namespace poolbook {

// The recording ends here. After any other reason, poolbook was still trying to watch.
inline constexpr std::string_view stopped_reason = "poolbook was stopped";
// The cluster's namespace was taken out of --namespace.
inline constexpr std::string_view namespace_left_out_reason = "its namespace is no longer watched";
// Starts the reason for a cluster that has an object too malformed for the rules.
inline constexpr std::string_view unreadable_reason_prefix = "no rule can read ";

}  // namespace poolbook
