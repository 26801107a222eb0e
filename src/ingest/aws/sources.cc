#include "ingest/aws/sources.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "codec/inputs.h"
#include "ingest/cloud/delivery.h"
#include "model/system.h"
#include "net/aws/auto_scaling.h"
#include "net/aws/sqs.h"

namespace poolbook::aws {
namespace {

constexpr std::chrono::seconds shortest_poll{1};
constexpr std::chrono::seconds first_retry{1};
constexpr std::chrono::seconds longest_retry{60};

std::string checked_region(std::string region, std::string_view needed_by) {
  if (region.empty())
    throw InputError(fmt::format("{} needs a region: give --aws-region or set AWS_REGION", needed_by));
  if (region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    throw InputError(fmt::format("'{}' is not the name of an AWS region, as eu-west-1 is", printable(region)));
  }
  return region;
}

// Does `step` until told to stop, with `between` after each success and a growing pause after each failure.
void repeat(const std::string& what, Duration between, const std::stop_token& stop, const std::function<void()>& step) {
  Duration retry{};
  while (!stop.stop_requested()) {
    try {
      step();
      if (std::exchange(retry, {}) != Duration{}) spdlog::info("{} is read again", what);
      pause(between, stop);
    } catch (const std::exception& fault) {
      if (stop.stop_requested()) return;
      retry = std::clamp<Duration>(2 * retry, first_retry, longest_retry);
      spdlog::warn("{}: {}; trying again in {}", what, printable(fault.what()), format_duration(retry));
      pause(retry, stop);
    }
  }
}

// A message that is stored but not deleted comes again, and is then a duplicate.
void drain_once(Client& client, const std::string& queue_url, Sink& sink) {
  client.refresh_credentials();
  const std::vector<QueueMessage> messages = receive_messages(client, queue_url);
  if (messages.empty()) return;
  Submission submission;
  for (const QueueMessage& message : messages) {
    read_queued_message({.provider = "aws", .id = message.id, .body = message.body}, submission);
  }
  sink.store(std::move(submission));
  delete_messages(client, queue_url, messages);
}

// Records the Auto Scaling groups of one account and region, and when they could not be described.
class GroupPoll {
 public:
  GroupPoll(Client& client, Sink& sink, std::stop_token stop) : client_(client), sink_(sink), stop_(std::move(stop)) {}

  // Polls once. A failure is logged as a gap, so that no group counts as missing, and is then rethrown.
  void run() try { describe(); } catch (const std::exception& fault) {
    // Only a gap's first failure is logged, since reasons differ in details such as how long a call took.
    if (!stop_.stop_requested() && !has_logged_failure_) {
      log_gap(fault.what());
      has_logged_failure_ = true;
    }
    throw;
  }

 private:
  void describe() {
    client_.refresh_credentials();
    const std::string account = client_.account();
    const std::string source = aws_source(account, client_.region());
    // The account is remembered, so that a gap has a source even when STS cannot be reached after a restart.
    if (sink_.cursor(cursor_key()) != account) {
      log_gap("the credentials are now those of another account");
      sink_.store({.items = {Cursor{cursor_key(), account}}});
      last_heard_.reset();
      has_logged_failure_ = false;
    }
    const std::vector<std::string> groups = describe_groups(client_);
    const Timestamp heard = wall_time();
    Submission submission{
        .items =
            make_items({.account = account, .region = client_.region(), .groups = {groups.begin(), groups.end()}})};
    if (!last_heard_ && !has_logged_failure_) {
      submission.items.insert(submission.items.begin(), source_lost(source, "not described yet"));
    }
    submission.items.emplace_back(source_covered(source));
    sink_.store(std::move(submission));
    last_heard_ = heard;
    has_logged_failure_ = false;
  }

  void log_gap(const std::string& reason) {
    const std::string account = sink_.cursor(cursor_key());
    if (!account.empty())
      sink_.store({.items = {source_lost(aws_source(account, client_.region()), reason, last_heard_)}});
  }

  [[nodiscard]] std::string cursor_key() const { return "aws account " + client_.region(); }

  Client& client_;
  Sink& sink_;
  std::stop_token stop_;
  std::optional<Timestamp> last_heard_;
  bool has_logged_failure_ = false;
};

}  // namespace

SourceOptions SourceOptions::from(const SourceFlags& flags) try {
  SourceOptions options{.use_instance_metadata = flags.use_instance_metadata};
  const auto first_region = [&] { return flags.regions.empty() ? default_region() : flags.regions.front(); };
  for (const std::string& url : flags.queues) {
    if (!url.starts_with("https://") && !url.starts_with("http://")) {
      throw InputError(fmt::format("--aws-sqs-queue takes the queue's URL, not '{}'", printable(url)));
    }
    const std::string region = region_of_queue(url);
    options.queues.push_back({url, checked_region(region.empty() ? first_region() : region, "--aws-sqs-queue")});
  }
  if (!flags.poll_every) return options;
  options.poll_every = parse_duration(*flags.poll_every).value_or(Duration{});
  if (options.poll_every < shortest_poll) {
    throw InputError(fmt::format("--aws-poll takes a duration of at least 1s, not '{}'", printable(*flags.poll_every)));
  }
  std::set<std::string> regions{flags.regions.begin(), flags.regions.end()};
  regions.insert(first_region());
  for (const std::string& region : regions) options.polled_regions.push_back(checked_region(region, "--aws-poll"));
  return options;
} catch (const Error& fault) {
  throw InputError(fault.what());
}

Sources::Sources(const SourceOptions& options, Sink& sink) {
  const std::stop_token stop = stop_.get_token();
  const auto client_for = [&](const std::string& region) {
    return Client{{.region = region, .use_instance_metadata = options.use_instance_metadata, .stop = stop}};
  };
  for (const SourceOptions::Queue& queue : options.queues) {
    threads_.emplace_back([&sink, stop, url = queue.url, client = client_for(queue.region)]() mutable {
      repeat("the queue " + url, {}, stop, [&] { drain_once(client, url, sink); });
    });
  }
  for (const std::string& region : options.polled_regions) {
    threads_.emplace_back([&sink, stop, region, every = options.poll_every, client = client_for(region)]() mutable {
      GroupPoll poll{client, sink, stop};
      repeat("Auto Scaling in " + region, every, stop, [&] { poll.run(); });
    });
  }
}

}  // namespace poolbook::aws
