#pragma once

// Reads what a webhook or a queue delivers. Unlike with a user's file, nobody will correct a fault and send it again.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/files/import.h"

namespace poolbook {

struct Delivery {
  std::string_view provider;
  std::string id;  // The ID that the queue or the webhook gave the message, if any.
  std::string_view body;
};

// Adds the evidence in a delivery to `submission`, and counts all else as ignored: no sender moves the log's clock
// this way. What can never be read is added as evidence too; the reasons are logged and returned.
// Throws LimitError past its RequestBudget, having added nothing.
std::vector<std::string> read_delivery(const Delivery& delivery, const ReadOptions& options, Submission& submission);

// Reads a queue's message likewise. One past the budget is kept as unreadable, since it would only come again.
void read_queued_message(const Delivery& delivery, Submission& submission);

// Returns a request's body, decompressed, and as a structured CloudEvent if it is one in binary mode. Header names are
// in lower case. Throws LimitError.
[[nodiscard]] std::string webhook_message(const std::map<std::string, std::string, std::less<>>& headers,
                                          std::string body, const HoldBytes& hold);

// Returns the code to answer with, if `message` is Event Grid's handshake.
[[nodiscard]] std::optional<std::string> event_grid_validation_code(std::string_view message);

}  // namespace poolbook
