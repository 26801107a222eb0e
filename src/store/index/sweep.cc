#include "store/index/sweep.h"

#include "store/bulk_writer.h"
#include "store/index/event_index.h"
#include "store/keys.h"

namespace poolbook {
namespace {

// The event that an entry of the state or the index comes from.
struct Origin {
  Sequence seq;
  // The start of its key, if the keys that share it are in the order of their events.
  std::optional<std::string_view> run;
};

// See Section for the keys.
Origin origin_of(std::string_view key, std::string_view value) {
  const auto in_run = [&](std::size_t at) { return Origin{sequence_in(key.substr(at)), key.substr(0, at)}; };
  const auto from_end = [&](std::size_t numbers) { return key.size() - numbers * number_bytes; };
  switch (static_cast<Section>(key.front())) {
    case Section::tree:
    case Section::action:
    case Section::finding:
    case Section::operation: return in_run(1);
    case Section::journal: return in_run(key.find('\xff') + 1);
    case Section::scope_copy:
    case Section::version:
    case Section::pool:
    case Section::cluster:
    case Section::revision:
    case Section::sheet:
    case Section::derived_id:
    case Section::evidence: return in_run(from_end(1));
    case Section::time: return {sequence_in(key.substr(from_end(1))), key.substr(0, 1)};
    case Section::member_change:
    case Section::pool_mark:
    case Section::history: return {sequence_in(key.substr(from_end(2))), key.substr(0, from_end(3))};
    case Section::coverage:
    case Section::evidence_time: return {sequence_in(key.substr(from_end(1)))};
    case Section::alias:
    case Section::pool_topic: return {sequence_in(value)};
    case Section::scope_names: break;
  }
  return {Sequence{UINT64_MAX}};
}

}  // namespace

void erase_log_under_floor(Store& store) {
  Batch batch = store.batch();
  batch.erase_range(Family::log, "", Key{}.add(store.read().floor().seq.next()));
  store.commit(batch);
}

bool sweep_under_floor(Store& store, const std::set<std::string, std::less<>>& keep, const std::stop_token& stop) {
  const ReadSnapshot snapshot = store.read();
  const Sequence floor = snapshot.floor().seq;
  BulkWriter writer{store};
  for (const Family family : {Family::identities, Family::state, Family::index, Family::lookup}) {
    Scan scan = snapshot.scan(family, "");
    for (bool found = scan.seek(""); found;) {
      if (stop.stop_requested()) return false;
      const std::string_view key = scan.key();
      const Origin origin =
          family == Family::identities ? Origin{sequence_of_identity(scan.value())} : origin_of(key, scan.value());
      // The writer may have set a pool's topic or an alias again since the snapshot was taken.
      const auto is_unchanged = [&] {
        const auto section = static_cast<Section>(key.front());
        return (section != Section::pool_topic && section != Section::alias) ||
               store.read().get(family, key) == scan.value();
      };
      if (origin.seq <= floor && !keep.contains(key) && is_unchanged()) writer.next().erase(family, key);
      found = origin.seq > floor && origin.run ? scan.seek(Key{}.raw(*origin.run).add(UINT64_MAX)) : scan.next();
    }
  }
  writer.next().erase_range(Family::meta, base_key({}), base_key(floor));
  writer.next().erase_range(Family::meta, base_key(floor.next()), base_key({UINT64_MAX}));
  writer.finish();
  return true;
}

}  // namespace poolbook
