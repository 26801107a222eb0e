// The routes that block until a pool or a cluster is ready. A gate that opens on an old view is worse than one that
// stays shut, so a wait also checks that its view is current.

#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <thread>

#include "http/routes.h"
#include "model/errors.h"
#include "model/system.h"
#include "query/readiness.h"
#include "recorder/blindness.h"
#include "replica/replica.h"

namespace poolbook {
namespace {

constexpr std::chrono::seconds default_wait{60};
constexpr std::chrono::hours longest_wait{1};
// Also the least time between two checks, since a busy log moves all the time.
constexpr std::chrono::milliseconds wait_check{100};
constexpr std::chrono::seconds longest_between_checks{2};
// A follower hears from an idle writer three times in --takeover-after.
constexpr std::chrono::seconds least_time_to_confirm{10};
// A kubelet reports its Node at least this often, so a sender that follows a cluster has something to send.
constexpr std::chrono::minutes max_sender_silence{5};
constexpr std::chrono::milliseconds between_checks_at_writer{50};

Duration timeout_of(const Call& call) {
  const std::optional<std::string> text = call.text("timeout");
  const std::optional<Duration> timeout = text ? parse_duration(*text) : default_wait;
  if (!timeout || *timeout < Duration{} || *timeout > longest_wait) {
    throw InputError(fmt::format("'timeout' must be a duration from 0s to {}, not '{}'", format_duration(longest_wait),
                                 text.value_or("")));
  }
  return *timeout;
}

// Returns why the end of `snapshot` may not be the present of this cluster. With `must_be_live`, it is also a reason
// that nothing is following the cluster now.
std::optional<std::string> why_not_current(const ReadSnapshot& snapshot, const ClusterId& cluster, bool must_be_live) {
  if (snapshot.is_blind_to(SourceId::management()) || snapshot.is_blind_to(cluster)) return snapshot.blindness->reason;
  if (!must_be_live) return std::nullopt;
  const auto live = read_live_sources(snapshot);
  for (const std::string& source : {std::string{management_source}, cluster.text()}) {
    if (source == management_source && is_standalone(snapshot)) continue;
    if (live.contains(source) || has_version_since(snapshot, cluster, source, wall_time() - max_sender_silence))
      continue;
    return fmt::format("this is only a recording: {} is not being watched, and has sent no line from the last {}",
                       source, format_duration(max_sender_silence));
  }
  return std::nullopt;
}

// Waits until the store holds all that had been received when this was called. Returns false if that fails, or is not
// known by `deadline`.
bool catch_up_with_writer(const Call& call, Instant deadline) {
  const Service& service = call.service;
  if (service.writer == nullptr && service.replica == nullptr) return true;
  const auto await = [&](const auto& is_done) {
    while (!is_done()) {
      if (std::chrono::steady_clock::now() >= deadline || call.request.is_abandoned()) return false;
    }
    return true;
  };
  if (!service.writer_health()) {
    const Instant asked_at = std::chrono::steady_clock::now();
    return await([&] {
      std::this_thread::sleep_for(between_checks_at_writer);
      return service.replica->complete_until(service.store.read()) >= asked_at;
    });
  }
  // The writer answers in order, and with a bucket first makes sure that it still is the writer.
  const auto outcome = std::make_shared<std::promise<bool>>();
  std::future<bool> is_stored = outcome->get_future();
  Sink& writer = service.replica != nullptr ? static_cast<Sink&>(*service.replica) : *service.writer;
  writer.submit({},
                [outcome](const Sink::Outcome& done) { outcome->set_value(std::holds_alternative<Receipt>(done)); });
  return await([&] { return is_stored.wait_for(between_checks_at_writer) == std::future_status::ready; }) &&
         is_stored.get();
}

// Returns once there is more to look at, or the time is up. A view can also become current with no new event.
void await_more(const Call& call, Sequence seen, Instant deadline) {
  const Store& store = call.service.store;
  deadline = std::min(deadline, std::chrono::steady_clock::now() + longest_between_checks);
  std::this_thread::sleep_until(std::min(deadline, std::chrono::steady_clock::now() + wait_check));
  while (std::chrono::steady_clock::now() < deadline && store.read().head().seq == seen) {
    if (call.request.is_abandoned()) break;
    store.wait_for_more(seen, wait_check);
  }
  if (call.request.is_abandoned()) throw HttpError(503, "the server is stopping");
}

Response wait_for(const Call& call, ReadinessRequest request) {
  request.version = call.text("version");
  // A plus sign that is not escaped arrives as a space.
  if (request.version) std::ranges::replace(*request.version, ' ', '+');
  const bool must_be_live = !call.flag("recorded");
  const Instant deadline = std::chrono::steady_clock::now() + timeout_of(call);
  Head head;
  const auto find_missing = [&] {
    const ReadSnapshot snapshot = call.service.read();
    head = snapshot.head();
    TargetReadiness readiness = check_readiness(snapshot, request);
    if (auto reason = why_not_current(snapshot, readiness.cluster, must_be_live && readiness.is_covered))
      readiness.missing.push_back(std::move(*reason));
    return readiness.missing;
  };
  // What looks reached may have been undone by something that the writer has received and not stored.
  const auto find_missing_for_sure = [&]() -> std::vector<std::string> {
    if (std::vector<std::string> missing = find_missing(); !missing.empty() || !must_be_live) return missing;
    if (catch_up_with_writer(call, std::max(deadline, std::chrono::steady_clock::now() + least_time_to_confirm)))
      return find_missing();
    return {"the writer has not confirmed that this view is current"};
  };
  for (;; await_more(call, head.seq, deadline)) {
    const bool is_last_check = std::chrono::steady_clock::now() >= deadline;
    std::vector<std::string> missing;
    try {
      missing = find_missing_for_sure();
    } catch (const NotFoundError&) {
      if (is_last_check) throw;
      continue;  // It may have been applied a moment ago.
    }
    const auto write_outcome = [&](JsonWriter& json) {
      json.member("reached", missing.empty()).member("missing", missing);
      json.member("at", head.clock).member("seq", head.seq);
    };
    if (missing.empty()) return json_reply(write_outcome);
    if (is_last_check) {
      return problem(412, fmt::format("{} is not there yet: {}", call.name().text(), fmt::join(missing, "; ")),
                     write_outcome);
    }
  }
}

Response wait_for_pool(const Call& call) { return wait_for(call, {call.pool_name(), call.number("replicas")}); }
Response wait_for_cluster(const Call& call) { return wait_for(call, {call.cluster(), call.number("controlPlane")}); }

}  // namespace

Handlers wait_routes() { return {{"waitForPool", wait_for_pool}, {"waitForCluster", wait_for_cluster}}; }

}  // namespace poolbook
