#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "ingest/files/import.h"
#include "model/cloud_event.h"

namespace poolbook {

using What = CloudEvent::What;

// Every cloud event in a submission, or in a body as `POST /v1/events` reads it.
[[nodiscard]] std::vector<CloudEvent> events_of(const Submission& submission);
[[nodiscard]] std::vector<CloudEvent> events_of(std::string_view body);
// Throws unless there is exactly one.
[[nodiscard]] CloudEvent event_of(std::string_view body);
[[nodiscard]] bool is_ignored(std::string_view body);

// `text` with its first `from` replaced. Throws if it has none.
[[nodiscard]] std::string with(std::string text, std::string_view from, std::string_view to);

}  // namespace poolbook
