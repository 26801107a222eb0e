#include "net/aws/sqs.h"

#include <fmt/core.h>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/errors.h"
#include "model/names.h"

namespace poolbook::aws {
namespace {

JsonDocument call_sqs(Client& client, std::string_view action, std::string body) try {
  return JsonDocument{client.send(
      sqs, action,
      {.method = "POST",
       .url = endpoint_of(sqs, client.region()),
       .headers = {"Content-Type: application/x-amz-json-1.0", fmt::format("X-Amz-Target: AmazonSQS.{}", action)},
       .body = std::move(body)})};
} catch (const InputError& fault) {
  throw Error(fmt::format("{}: {}", action, fault.what()));
}

}  // namespace

std::string region_of_queue(std::string_view url) {
  constexpr std::string_view before = "https://sqs.";
  if (!url.starts_with(before)) return {};
  url.remove_prefix(before.size());
  const std::size_t end = url.find(".amazonaws.com");
  return end != std::string_view::npos && end == url.find('.') ? std::string{url.substr(0, end)} : "";
}

std::vector<QueueMessage> receive_messages(Client& client, const std::string& queue_url) {
  const JsonDocument reply =
      call_sqs(client, "ReceiveMessage", json_object([&](JsonWriter& json) {
                 json.member("QueueUrl", queue_url).member("MaxNumberOfMessages", 10).member("WaitTimeSeconds", 20);
               }));
  std::vector<QueueMessage> messages;
  for (const Json message : reply.root()["Messages"].items()) {
    messages.push_back({.id = message["MessageId"].string(),
                        .receipt_handle = message["ReceiptHandle"].string(),
                        .body = message["Body"].string()});
  }
  return messages;
}

void delete_messages(Client& client, const std::string& queue_url, const std::vector<QueueMessage>& messages) {
  std::string request = json_object([&](JsonWriter& json) {
    json.member("QueueUrl", queue_url).array("Entries", [&] {
      for (std::size_t i = 0; i < messages.size(); ++i) {
        json.object([&] { json.member("Id", std::to_string(i)).member("ReceiptHandle", messages[i].receipt_handle); });
      }
    });
  });
  const JsonDocument reply = call_sqs(client, "DeleteMessageBatch", std::move(request));
  const std::vector<Json> failed = reply.root()["Failed"].items();
  if (failed.empty()) return;
  throw Error(fmt::format("DeleteMessageBatch: {} of {} messages were not deleted: {}", failed.size(), messages.size(),
                          printable(failed.front()["Code"].text())));
}

}  // namespace poolbook::aws
