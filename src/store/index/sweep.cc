#include "store/index/sweep.h"

#include "store/bulk_writer.h"
#include "store/index/index.h"

namespace poolbook {
namespace {

// Returns false if it was stopped.
bool sweep_section(Store& store, const Section& section, BulkWriter& writer,
                   const std::set<std::string, std::less<>>& keep, const std::stop_token& stop) {
  const ReadSnapshot snapshot = store.read();
  const std::string prefix = section.letter != 0 ? section.key().string() : "";
  Scan scan = snapshot.scan(section.family, "");
  for (bool found = scan.seek(prefix); found && scan.key().starts_with(prefix);) {
    if (stop.stop_requested()) return false;
    const std::string_view key = scan.key();
    const Origin origin = section.origin_of(key, scan.value());
    const bool is_pruned = origin.seq <= snapshot.floor().seq;
    // The writer may have written the key again since the snapshot was taken.
    if (is_pruned && !keep.contains(key) &&
        (!origin.is_rewritten || store.read().get(section.family, key) == scan.value()))
      writer.next().erase(section.family, key);
    const bool can_skip = !is_pruned && origin.ordered_prefix;
    found = can_skip ? scan.seek(Key{}.raw(*origin.ordered_prefix).add(UINT64_MAX)) : scan.next();
  }
  return true;
}

}  // namespace

void erase_log_under_floor(Store& store) {
  Batch batch = store.batch();
  batch.erase_range(Family::log, "", Key{}.add(store.read().floor().seq.next()));
  store.commit(batch);
}

bool sweep_under_floor(Store& store, const std::set<std::string, std::less<>>& keep, const std::stop_token& stop) {
  const Sequence floor = store.read().floor().seq;
  BulkWriter writer{store};
  for (const auto& index : make_indexes()) {
    for (const Section& section : index->sections()) {
      if (section.origin_of != nullptr && !sweep_section(store, section, writer, keep, stop)) return false;
    }
  }
  writer.next().erase_range(Family::meta, base_key({}), base_key(floor));
  writer.next().erase_range(Family::meta, base_key(floor.next()), base_key({UINT64_MAX}));
  writer.finish();
  return true;
}

}  // namespace poolbook
