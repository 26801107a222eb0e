#include "ingest/kubernetes/discovered_watches.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <random>

namespace poolbook::kube {
namespace {

constexpr std::chrono::milliseconds min_time_between_rounds{250};

Async<std::optional<std::string>> get_if_found(Client& client, std::string target) {
  try {
    std::string body = co_await client.get(std::move(target));
    co_return body;
  } catch (const RequestError& error) {
    if (error.status != not_found) throw;
  }
  co_return std::nullopt;
}

}  // namespace

Async<bool> is_ready(Client& client) {
  try {
    co_await client.get("/readyz");
  } catch (const RequestError& error) {
    if (error.status >= server_error) co_return false;
    if (error.status != forbidden && error.status != not_found) throw;
  }
  co_return true;
}

Async<Discovery> discover(Client& client, Discovery discovery) {
  const std::string groups = co_await client.get("/apis");
  const std::vector<std::string> paths = discovery.paths_in(groups);
  for (const std::string& path : paths) {
    const std::optional<std::string> resources = co_await get_if_found(client, path);
    if (resources) discovery.add(*resources);
  }
  co_return discovery;
}

DiscoveredWatches::DiscoveredWatches(std::shared_ptr<Source> source, std::function<void(std::vector<Item>&)> amend)
    : source_(std::move(source)),
      round_due_(std::make_shared<Latch>(source_->context().loop)),
      hooks_{.amend = std::move(amend), .not_found = [due = round_due_] { due->open(); }} {}

Task DiscoveredWatches::start(std::shared_ptr<DiscoveredWatches> self, Round round) {
  const Loop& loop = self->source_->context().loop;
  self->source_->coverage().expect(discovery_watch);
  return loop.spawn(run_rounds(std::move(self), std::move(round)));
}

Async<> DiscoveredWatches::run_rounds(std::shared_ptr<DiscoveredWatches> self, Round round) {
  const Context& context = self->source_->context();
  Client client{self->source_->access()};
  Backoff backoff{std::random_device{}()};
  for (;;) {
    *self->round_due_ = Latch{context.loop, context.discovery_interval};
    const Timestamp started = wall_time();
    std::optional<Failure> failure;
    try {
      co_await round.run(client);
    } catch (const std::exception&) {
      failure = current_failure();
    }
    if (!failure) {
      self->discovered_at_ = started;
      backoff.reset();
      co_await context.loop.sleep(min_time_between_rounds);
      co_await self->round_due_->wait();
      continue;
    }
    try {
      co_await round.on_failure(*failure);
    } catch (const std::exception& error) {
      spdlog::debug("{}: the gap's reason is not logged yet: {}", self->source_->name(), error.what());
    }
    // Outside the `try`, so that this is where a cancelled task ends.
    co_await context.loop.sleep(backoff.next(failure->retry_after));
  }
}

void DiscoveredWatches::watch(const Resource& resource) {
  Watched& watched = watched_[resource.key()];
  if (watched.task && watched.resource == resource) return;
  watched = {.resource = resource, .task = start_watch(source_, resource, hooks_, discovered_at_)};
}

bool DiscoveredWatches::knows(const Resource& resource) const {
  return watched_.contains(resource.key()) ||
         !source_->context().sink.cursor(source_->cursor_at(resource, "").key).empty();
}

Async<> DiscoveredWatches::retire(Resource resource, bool server_is_ready) {
  if (!knows(resource)) co_return;
  if (!server_is_ready) throw RequestError("the API server is not ready");
  watched_.erase(resource.key());
  const WatchStatus behind{.reason = fmt::format("{} is no longer served", resource.key())};
  source_->coverage().forget(resource.key());
  co_await source_->report(discovery_watch, behind);
  std::vector<Item> items;
  items.emplace_back(source_->complete_list(resource, {}));
  if (hooks_.amend) hooks_.amend(items);
  items.emplace_back(Cursor{.key = source_->cursor_at(resource, "").key});
  co_await source_->store(std::move(items));
}

}  // namespace poolbook::kube
