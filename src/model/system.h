#pragma once

// Small services of the operating system that several layers need.

#include <filesystem>
#include <stop_token>
#include <string>

#include "model/limits.h"
#include "model/time.h"

namespace poolbook {

// A point in time for waits and timeouts, which a step of the wall clock must not change.
using Instant = std::chrono::steady_clock::time_point;

// Sleeps for `time`, or until a stop is requested. Returns false if a stop has been requested.
bool pause(Duration time, const std::stop_token& stop);

// Returns the value of an environment variable, or the empty string if the variable is not set.
[[nodiscard]] std::string environment_variable(const std::string& name);

// Returns all of a file. Throws InputError, which names the file, if it cannot be read or is over `max_bytes`.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::size_t max_bytes = max_request_bytes);

}  // namespace poolbook
