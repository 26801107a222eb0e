#include "ingest/kubernetes/watch.h"

#include <spdlog/spdlog.h>

#include <random>

#include "codec/edits.h"
#include "ingest/kubernetes/messages.h"
#include "model/limits.h"
#include "model/system.h"

namespace poolbook::kube {
namespace {

// The writer holds the same texts, so this bounds little memory of its own.
constexpr std::size_t heartbeat_bytes_of_watch = 128 * mebibyte;

// A commit costs as much as ten events. So while events follow one another closely, a watch lets them gather, and the
// longer the more of them came last time. Returns zero after a pause in the stream.
Duration gathering_time(Instant idle_since, std::int64_t events) {
  constexpr std::chrono::milliseconds longest_gap_in_burst{10};
  constexpr std::chrono::milliseconds longest_gathering{100};
  if (std::chrono::steady_clock::now() - idle_since >= longest_gap_in_burst) return {};
  return std::min<Duration>(events * longest_gap_in_burst, longest_gathering);
}

// How long after its timeout a silent watch is given up for dead.
std::chrono::seconds grace_for(std::chrono::seconds timeout) {
  return std::clamp(timeout, std::chrono::seconds{5}, std::chrono::seconds{15});
}

void mark_as_resumed(std::vector<Item>& items) {
  for (Item& item : items) std::get<Input>(item).event.envelope.beside = resumed_member;
}

// Does the I/O that a WatchMachine asks for.
class Driver {
 public:
  Driver(std::shared_ptr<Source> source, Resource resource, WatchHooks hooks, std::optional<Timestamp> missed_since)
      : source_(std::move(source)),
        resource_(std::move(resource)),
        hooks_(std::move(hooks)),
        client_(source_->access()),
        stored_position_(source_->stored_position(resource_)),
        machine_({.timeout = source_->context().watch_timeout,
                  .optional = resource_.optional && !source_->has_recorded(resource_),
                  .skips_ahead = resource_.skips_ahead,
                  .seed = std::random_device{}()},
                 stored_position_),
        missed_since_(missed_since) {}

  static Async<> run(std::unique_ptr<Driver> self) {
    Step step = self->machine_.start();
    for (;;) {
      try {
        step = co_await self->take(step);
      } catch (const std::exception&) {
        step = self->fail(current_failure());
      }
      // Outside the `try`, so that this is where a cancelled watch ends.
      co_await self->wait_out(step.delay);
    }
  }

 private:
  Async<Step> take(Step step) {
    co_await report_status();
    Async<Step> performed = std::visit([this](const auto& request) { return perform(request); }, step.request);
    Step next = co_await std::move(performed);
    note_if_up_to_date();
    co_return next;
  }

  Async<> wait_out(Duration delay) {
    if (delay == Duration{}) co_return;
    try {
      co_await report_status();
    } catch (const std::exception&) {
      reported_.reset();  // The next step tries again, and fails if this still does.
    }
    co_await source_->context().loop.sleep(delay);
  }

  Step fail(const Failure& failure) {
    if (failure.status == not_found && hooks_.not_found) hooks_.not_found();
    return machine_.on(failure);
  }

  void note_if_up_to_date() {
    if (machine_.is_up_to_date()) last_up_to_date_ = head_read_at_;
  }

  Async<> report_status() {
    const WatchStatus status = machine_.status();
    if (status == reported_) co_return;
    std::optional<Timestamp> since = std::exchange(missed_since_, std::nullopt);
    if (status.since == WatchStatus::Since::last_heard) since = last_heard_;
    if (status.since == WatchStatus::Since::last_up_to_date) since = last_up_to_date_;
    reported_.reset();
    co_await source_->report(resource_.key(), status, since);
    reported_ = status;
  }

  Async<Step> perform(ListPage request) {
    if (request.token.empty()) {
      listed_.clear();
      heartbeats_.clear();  // Nothing else tells it of the Nodes that went while the watch was away.
    }
    const std::string target = resource_.target(request);
    const std::string body = co_await client_.get(target);
    last_heard_ = wall_time();
    Page page = read_page(body, source_->name(), resource_, &heartbeats_);
    if (request.token.empty()) head_read_at_ = last_heard_;
    listed_.merge(page.names);
    const bool is_last = page.next_token.empty();
    if (is_last) page.items.emplace_back(source_->complete_list(resource_, std::exchange(listed_, {})));
    // After half a list, the old position no longer says what the log holds.
    const std::string position = is_last ? page.resource_version : "";
    co_await store(page, position);
    co_return machine_.on(
        PageStored{.next_token = page.next_token, .resource_version = page.resource_version, .objects = page.objects});
  }

  Async<Step> perform(Probe /*request*/) {
    const std::string target = resource_.target(ListPage{.limit = 1});
    const std::string body = co_await client_.get(target);
    last_heard_ = wall_time();
    const Probed probed{version_of_list(body)};
    head_read_at_ = last_heard_;
    co_return machine_.on(probed);
  }

  Async<Step> perform(CheckPage request) {
    const std::string target = resource_.target(request.page);
    const std::string body = co_await client_.get(target);
    last_heard_ = wall_time();
    const PageChecked page = check_page(body);
    if (request.page.token.empty()) head_read_at_ = last_heard_;
    co_return machine_.on(page);
  }

  Async<Step> perform(Follow request) {
    const auto started = std::chrono::steady_clock::now();
    const std::string target = resource_.target(request);
    co_await client_.request(target, request.timeout + grace_for(source_->context().watch_timeout));
    machine_.stream_opened();
    StreamReader reader{source_->name(), resource_, &heartbeats_};
    StreamBatch batch;
    std::string position = request.from;
    Instant idle_since;
    Duration gathering{};
    while (!batch.failure) {
      co_await report_status();
      if (gathering != Duration{}) {
        co_await client_.let_input_gather(gathering);
        gathering = {};
        idle_since = std::chrono::steady_clock::now();
      }
      const std::optional<std::string> bytes = co_await client_.read_some();
      last_heard_ = wall_time();
      if (!bytes) break;
      batch = reader.feed(*bytes);
      if (batch.resource_version.empty()) continue;
      position = batch.resource_version;
      gathering = gathering_time(idle_since, std::ssize(batch.items));
      if (machine_.status().state == WatchStatus::State::behind) mark_as_resumed(batch.items);
      co_await store(batch, position);
      machine_.batch_stored(position, batch.growth);
      note_if_up_to_date();
      idle_since = std::chrono::steady_clock::now();
    }
    const auto lasted = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - started);
    if (batch.failure) co_return fail(*batch.failure);
    if (position != stored_position_) {
      std::vector<Item> nothing;
      co_await store_with_cursor(std::move(nothing), position);
    }
    co_return machine_.on(StreamEnded{lasted});
  }

  // Bookmarks and unrecorded objects are not worth a commit each: their position is stored when the stream ends.
  Async<> store(Batch& batch, std::string position) {
    for (const std::string& refusal : batch.refusals) spdlog::warn("{}: not recorded: {}", source_->name(), refusal);
    if (batch.items.empty()) co_return;
    if (hooks_.amend) hooks_.amend(batch.items);
    co_await store_with_cursor(std::move(batch.items), std::move(position));
  }

  Async<> store_with_cursor(std::vector<Item> items, std::string position) {
    items.emplace_back(source_->cursor_at(resource_, position));
    co_await source_->store(std::move(items));
    stored_position_ = std::move(position);
  }

  std::shared_ptr<Source> source_;
  Resource resource_;
  Heartbeats heartbeats_{heartbeat_bytes_of_watch};
  WatchHooks hooks_;
  Client client_;
  std::string stored_position_;
  WatchMachine machine_;
  std::optional<WatchStatus> reported_;
  std::optional<Timestamp> missed_since_;
  std::optional<Timestamp> last_heard_;
  std::optional<Timestamp> head_read_at_;  // When the server last told its newest resourceVersion.
  std::optional<Timestamp> last_up_to_date_;
  std::set<QualifiedName> listed_;
};

}  // namespace

Task start_watch(std::shared_ptr<Source> source, Resource resource, WatchHooks hooks,
                 std::optional<Timestamp> missed_since) {
  const Loop& loop = source->context().loop;
  source->coverage().expect(resource.key());
  return loop.spawn(
      Driver::run(std::make_unique<Driver>(std::move(source), std::move(resource), std::move(hooks), missed_since)));
}

}  // namespace poolbook::kube
