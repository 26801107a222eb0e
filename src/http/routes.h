#pragma once

// The handlers, by their operationId in openapi.yaml. That file alone says which paths and parameters there are.

#include <map>
#include <string>

#include "http/call.h"

namespace poolbook {

using Handlers = std::map<std::string, Response (*)(const Call&), std::less<>>;

[[nodiscard]] Handlers pool_routes();
[[nodiscard]] Handlers health_routes();
[[nodiscard]] Handlers history_routes();
[[nodiscard]] Handlers event_routes();
[[nodiscard]] Handlers ingest_routes();
[[nodiscard]] Handlers replay_routes();
[[nodiscard]] Handlers service_routes();

// openapi.yaml as JSON.
[[nodiscard]] const std::string& openapi_json();

}  // namespace poolbook
