#include "audit/exports/governed_versions.h"

#include <algorithm>
#include <vector>

#include "audit/exports/intent.h"
#include "store/index/merged_scan.h"
#include "store/keys.h"

namespace poolbook {
namespace {

void add_objects_of_kind(const ReadSnapshot& reading, const Key& kind, Governed role, const EventFilter& filter,
                         std::vector<std::string>& prefixes) {
  const bool is_of_pools = role == Governed::pool || role == Governed::infrastructure;
  if (role == Governed::nothing || (!filter.pool.empty() && !is_of_pools)) return;
  for (const std::string& ns : names_under(reading, kind)) {
    const auto may_hold = [&](const auto& wanted) { return wanted.empty() || wanted.ns == ns; };
    if (!filter.visible.includes(ns) || !may_hold(filter.pool) || !may_hold(filter.cluster)) continue;
    for (const std::string& name : names_under(reading, Key{kind}.name(ns))) {
      if (role == Governed::pool && !filter.pool.empty() && filter.pool.name != name) continue;
      prefixes.push_back(Key{kind}.name(ns).name(name).string());
    }
  }
}

}  // namespace

void for_each_governed_version(const ReadSnapshot& reading, const EventFilter& filter,
                               const std::function<bool(const VersionEntry&)>& visit) {
  const auto [after, last] = stretch_of(reading, filter);
  if (after >= last) return;

  const Key source = Key{}.raw(versions_prefix(management_source));
  std::vector<std::string> prefixes;
  for (const std::string& group : names_under(reading, source)) {
    for (const std::string& kind : names_under(reading, Key{source}.name(group)))
      add_objects_of_kind(reading, Key{source}.name(group).name(kind), governed_as(group, kind), filter, prefixes);
  }
  for (MergedScan scan{reading, prefixes, Key{}.add(after.next()), Key{}.add(last.next()), {}}; !scan.at_end();
       scan.advance()) {
    const VersionEntry version{sequence_in(scan.key()), ClusterId::from_text(scan.value())};
    if ((filter.cluster.empty() || filter.cluster == version.cluster) && !visit(version)) return;
  }
}

}  // namespace poolbook
