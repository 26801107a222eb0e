#include "ingest/files/warnings.h"

#include <fmt/core.h>

#include <utility>

#include "model/limits.h"

namespace poolbook {
namespace {

constexpr std::size_t max_flaws_named = 20;

bool is_future_state(const Entry& entry) {
  if (entry.items.empty() || entry.time <= wall_time() + max_time_ahead) return false;
  const auto* input = std::get_if<Input>(&entry.items.front());
  return input == nullptr || class_of(input->event.envelope.type) != EventClass::evidence;
}

const Version* flawed_version(const Item& item) {
  const auto* input = std::get_if<Input>(&item);
  const auto* version = input != nullptr ? std::get_if<Version>(&input->change) : nullptr;
  return version != nullptr && !version->flaw.empty() ? version : nullptr;
}

}  // namespace

std::vector<std::string> Warnings::about(const Entry& entry) {
  std::vector<std::string> warnings;
  // A server refuses state from the future by its own clock, and a writer tells of flaws only in its own log.
  const bool for_server = reading_.keep_lines;
  if (!for_server && is_future_state(entry) && !std::exchange(told_of_future_, true)) {
    warnings.push_back(fmt::format("state dated {} is in the future; until then, all else in this store will be late",
                                   format_time(entry.time)));
  }
  if (entry.time == reading_.now && !reading_.options.at && !std::exchange(told_of_no_time_, true)) {
    warnings.emplace_back("a file holds no RFC 3339 time, so it is dated now; --at gives it another time");
  }
  if (!for_server) return warnings;
  for (const Item& item : entry.items) {
    const Version* version = flawed_version(item);
    if (version == nullptr || flawed_.size() == max_flaws_named || !flawed_.insert(version->id).second) continue;
    const ObjectId& id = version->id;
    warnings.push_back(fmt::format("{} {}/{} is stored, but no rule can read it: {}{}", id.kind,
                                   id.ns.empty() ? id.source : id.ns, id.name, version->flaw,
                                   flawed_.size() == max_flaws_named ? " (any others are not named)" : ""));
  }
  return warnings;
}

}  // namespace poolbook
