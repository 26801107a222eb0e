#include "http/wait_view.h"

#include <fmt/core.h>

#include <future>
#include <thread>

#include "recorder/blindness.h"
#include "replica/replica.h"

namespace poolbook {
namespace {

// A kubelet reports its Node at least this often, so a sender that follows a cluster has something to send.
constexpr std::chrono::minutes longest_silence_of_sender{5};
constexpr std::chrono::milliseconds between_looks_at_writer{50};

bool has_recent_line(const ReadSnapshot& snapshot, const ClusterId& cluster, std::string_view source) {
  const Timestamp since = wall_time() - longest_silence_of_sender;
  const EventFilter filter{.window = snapshot.unpruned({.from = since}),
                           .types = {EventType::object_added, EventType::object_modified, EventType::object_deleted},
                           .cluster = cluster};
  bool found = false;
  for_each_event(snapshot, filter, true, [&](const Event& event) {
    found = event.envelope.source == source && event.envelope.occurred_at >= since && !event.envelope.superseded;
    return !found;
  });
  return found;
}

}  // namespace

std::optional<std::string> why_not_current(const ReadSnapshot& snapshot, const ClusterId& cluster, bool must_be_live) {
  if (snapshot.is_blind_to(SourceId::management()) || snapshot.is_blind_to(cluster)) return snapshot.blindness->reason;
  if (!must_be_live) return std::nullopt;
  const auto live = read_live_sources(snapshot);
  for (const std::string& source : {std::string{management_source}, cluster.text()}) {
    if (live.contains(source) || has_recent_line(snapshot, cluster, source)) continue;
    return fmt::format("this is only a recording: {} is not being watched, and has sent no line from the last {}",
                       source, format_duration(longest_silence_of_sender));
  }
  return std::nullopt;
}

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
      std::this_thread::sleep_for(between_looks_at_writer);
      return service.replica->complete_until(service.store.read()) >= asked_at;
    });
  }
  // The writer answers in order, and with a bucket first makes sure that it still is the writer.
  const auto outcome = std::make_shared<std::promise<bool>>();
  std::future<bool> is_stored = outcome->get_future();
  Sink& writer = service.replica != nullptr ? static_cast<Sink&>(*service.replica) : *service.writer;
  writer.submit({},
                [outcome](const Sink::Outcome& done) { outcome->set_value(std::holds_alternative<Receipt>(done)); });
  return await([&] { return is_stored.wait_for(between_looks_at_writer) == std::future_status::ready; }) &&
         is_stored.get();
}

}  // namespace poolbook
