#include <fmt/core.h>

#include "codec/json_writer.h"
#include "doctor/examinations.h"
#include "net/aws/auto_scaling.h"

namespace poolbook {
namespace {

// `attempt` may throw aws::Error. `permission` is what a refusal asks for.
Diagnosis diagnose_aws_call(const std::function<std::string()>& attempt, const std::string& permission) try {
  return Diagnosis::ok(attempt());
} catch (const aws::Error& failure) {
  const std::string_view cause = failure.what();
  const bool is_denied = cause.find("AccessDenied") != std::string_view::npos || cause.ends_with("status 403");
  return Diagnosis::failed(failure.what(), is_denied ? "Allow " + permission : "");
}

// Receiving a message counts towards its dead-letter queue, so the request is one that SQS turns down with `expected`,
// or carries out on no message.
std::string try_without_effect(aws::Client& client, std::string_view action, std::string body,
                               std::string_view expected) try {
  (void)client.send(
      aws::sqs, action,
      {.method = "POST",
       .url = aws::endpoint_of(aws::sqs, client.region()),
       .headers = {"Content-Type: application/x-amz-json-1.0", fmt::format("X-Amz-Target: AmazonSQS.{}", action)},
       .body = std::move(body)});
  return "not denied";
} catch (const aws::Error& refusal) {
  if (std::string_view{refusal.what()}.find(expected) == std::string_view::npos) throw;
  return "not denied";
}

void examine_queue(aws::Client& client, const std::string& url, Checkup& checkup) {
  const auto examine = [&](std::string_view permission, std::string_view action, std::string_view expected,
                           const std::function<void(JsonWriter&)>& write_members) {
    const std::string body = json_object([&](JsonWriter& json) { write_members(json.member("QueueUrl", url)); });
    checkup.attempt("queue " + url, std::string{permission}, [&] {
      return diagnose_aws_call([&] { return try_without_effect(client, action, body, expected); },
                               fmt::format("{} on this queue", permission));
    });
  };
  examine("sqs:ReceiveMessage", "ReceiveMessage", "InvalidParameterValue",
          [](JsonWriter& json) { json.member("MaxNumberOfMessages", 11).member("VisibilityTimeout", 0); });
  examine("sqs:DeleteMessage", "DeleteMessageBatch", "ReceiptHandleIsInvalid", [](JsonWriter& json) {
    json.member("Entries", RawJson{R"([{"Id":"0","ReceiptHandle":"poolbook-doctor"}])"});
  });
}

void examine_region(const aws::SourceOptions& options, const std::string& region, Checkup& checkup) {
  aws::Client client{{.region = region, .use_instance_metadata = options.use_instance_metadata}};
  const std::string area = "aws " + region;
  if (!checkup.attempt(area, "credentials", [&] { return Diagnosis::ok("of the account " + client.account()); }))
    return;
  if (std::ranges::count(options.polled_regions, region) != 0) {
    const std::string permission = "autoscaling:DescribeAutoScalingGroups";
    checkup.attempt(area, permission, [&] {
      return diagnose_aws_call([&] { return fmt::format("groups found: {}", aws::describe_groups(client).size()); },
                               permission + " on the resource *");
    });
  }
  for (const aws::SourceOptions::Queue& queue : options.queues) {
    if (queue.region == region) examine_queue(client, queue.url, checkup);
  }
}

}  // namespace

void examine_aws(const Setup& setup, Checkup& checkup) try {
  const aws::SourceOptions options = setup.flags.aws_options();
  if (setup.is_reader()) return;
  std::set<std::string> regions{options.polled_regions.begin(), options.polled_regions.end()};
  for (const aws::SourceOptions::Queue& queue : options.queues) regions.insert(queue.region);
  for (const std::string& region : regions) examine_region(options, region, checkup);
} catch (const UsageError& mistake) {
  checkup.add("aws", "flags", Diagnosis::failed(mistake.what()));
}

}  // namespace poolbook
