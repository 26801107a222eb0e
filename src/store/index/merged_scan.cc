#include "store/index/merged_scan.h"

namespace poolbook {

MergedScan::MergedScan(const Snapshot& snapshot, const std::vector<std::string>& prefixes, std::string_view from,
                       std::string_view to, const PageRequest& request)
    : scan_(snapshot.scan(Family::index, "")), from_(from), to_(to), descending_(request.descending) {
  for (const std::string& prefix : prefixes) queue(prefix, request.start, false);
}

MergedScan::Waiting::const_iterator MergedScan::current() const {
  return descending_ ? std::prev(waiting_.end()) : waiting_.begin();
}

void MergedScan::advance() {
  const std::string passed{key()};
  while (!at_end() && key() == passed) queue(waiting_.extract(current()).mapped().prefix, passed, true);
}

void MergedScan::queue(const std::string& prefix, const std::optional<std::string>& start, bool past_start) {
  const PageRequest rest{.start = start ? std::optional{prefix + *start} : std::nullopt, .descending = descending_};
  walk(scan_, prefix + from_, prefix + to_, rest, [&] {
    if (past_start && scan_.key() == rest.start) return true;
    waiting_.emplace(scan_.key().substr(prefix.size()), Next{prefix, std::string{scan_.value()}});
    return false;
  });
}

}  // namespace poolbook
