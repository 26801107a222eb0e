#include "ingest/files/warnings.h"

#include <fmt/core.h>

#include <utility>

namespace poolbook {
namespace {

constexpr std::size_t max_flaws_named = 20;

}  // namespace

std::vector<std::string> Warnings::about(const Entry& entry) {
  std::vector<std::string> warnings;
  if (entry.time == context_.now && !context_.options.at && !std::exchange(told_of_no_time_, true)) {
    warnings.emplace_back("a file holds no RFC 3339 time, so it is dated now; --at gives it another time");
  }
  if (!context_.keep_lines) return warnings;  // A writer tells of flaws in its own log.
  for (const Item& item : entry.items) {
    const Version* version = version_in(item);
    if (version == nullptr || version->flaw.empty()) continue;
    if (flawed_.size() == max_flaws_named || !flawed_.insert(version->id).second) continue;
    const ObjectId& id = version->id;
    warnings.push_back(fmt::format("{} {}/{} is stored, but no rule can read it: {}{}", id.kind,
                                   id.ns.empty() ? id.source : id.ns, id.name, version->flaw,
                                   flawed_.size() == max_flaws_named ? " (any others are not named)" : ""));
  }
  return warnings;
}

}  // namespace poolbook
