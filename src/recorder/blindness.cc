#include "recorder/blindness.h"

#include <fmt/core.h>

#include <fstream>

#include "codec/json.h"
#include "model/limits.h"
#include "query/moment.h"
#include "recorder/writer.h"
#include "store/index/event_index.h"

namespace poolbook {
namespace {

constexpr std::string_view failing_marker_file = "FAILING";
constexpr const char* cannot_store = "poolbook cannot store what it receives";
constexpr std::chrono::seconds longest_current_commit{3};
constexpr std::chrono::seconds longest_without_tick = longest_between_ticks + std::chrono::seconds{15};

}  // namespace

std::set<std::string, std::less<>> read_live_sources(const ReadSnapshot& snapshot) {
  const std::string stored = snapshot.cursor(live_sources_cursor);
  return JsonDocument{stored.empty() ? "[]" : stored}.root().strings<std::set<std::string, std::less<>>>();
}

Duration clock_ahead_by(const ReadSnapshot& snapshot, Timestamp now) {
  const Duration ahead = snapshot.head().clock - now;
  return ahead > max_time_ahead ? ahead : Duration{};
}

Blindness blind_to_all(const ReadSnapshot& snapshot, std::string reason) {
  return {.since = snapshot.head().clock, .reason = std::move(reason)};
}

std::optional<Blindness> blind_to_live(const ReadSnapshot& snapshot, std::string reason) {
  Blindness blindness = blind_to_all(snapshot, std::move(reason));
  blindness.sources = read_live_sources(snapshot);
  return blindness.sources->empty() ? std::nullopt : std::optional{std::move(blindness)};
}

std::optional<Blindness> blindness_of_clock(const ReadSnapshot& snapshot, Timestamp now) {
  if (clock_ahead_by(snapshot, now) == Duration{}) return std::nullopt;
  return Blindness{
      .since = std::min(now, moment_after(snapshot, last_event_until(snapshot, now)).time),
      .reason = fmt::format("the log's clock is in the future, at {}, so no timeout runs out and no finding opens. "
                            "If this machine's clock is right, stop the server and run 'poolbook reset-clock'",
                            format_time(snapshot.head().clock))};
}

std::optional<Blindness> blindness_of_writer(const ReadSnapshot& snapshot, const WriterHealth& health) {
  if (health.is_failing) return blind_to_all(snapshot, cannot_store);
  if (health.busy_for <= longest_current_commit) return std::nullopt;
  return blind_to_live(snapshot, "poolbook is waiting for its disk or its bucket");
}

std::optional<Blindness> blindness_of_files(const Store& store, const ReadSnapshot& snapshot, Timestamp now) {
  std::error_code ignored;
  if (std::filesystem::exists(store.directory() / failing_marker_file, ignored))
    return blind_to_all(snapshot, cannot_store);
  if (now - snapshot.head().clock <= longest_without_tick) return std::nullopt;
  return blind_to_live(snapshot, "the server that was recording has gone silent");
}

void mark_writer_failing(const Store& store, bool is_failing) {
  const std::filesystem::path marker = store.directory() / failing_marker_file;
  std::error_code ignored;
  if (is_failing) {
    const std::ofstream empty{marker};
  } else {
    std::filesystem::remove(marker, ignored);
  }
}

}  // namespace poolbook
