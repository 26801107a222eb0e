#include "store/index/merged_scan.h"

#include "store/keys.h"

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

std::vector<std::string> names_under(const Snapshot& snapshot, std::string_view prefix) {
  std::vector<std::string> names;
  Scan scan = snapshot.scan(Family::index, prefix);
  // What follows a name is another or a seq, and neither sorts after the byte that closes a name, twice over.
  for (bool more = scan.seek(""); more; more = scan.seek(Key{}.name(names.back()).name("").name("")))
    names.emplace_back(scan.key().substr(0, scan.key().find('\xff')));
  return names;
}

}  // namespace poolbook
