#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "net/aws/client.h"

namespace poolbook::aws {

struct QueueMessage {
  std::string id;
  std::string receipt_handle;
  std::string body;
};

// Returns the region in the host name of a queue's URL, or "" if it has none.
[[nodiscard]] std::string region_of_queue(std::string_view url);

// Waits up to 20 seconds for up to 10 messages. Throws Error.
[[nodiscard]] std::vector<QueueMessage> receive_messages(Client& client, const std::string& queue_url);

// Deletes the messages of one receive. Throws Error if any is left.
void delete_messages(Client& client, const std::string& queue_url, const std::vector<QueueMessage>& messages);

}  // namespace poolbook::aws
