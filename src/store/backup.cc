#include "store/backup.h"

#include <fmt/core.h>

#include "model/errors.h"
#include "store/bulk_writer.h"
#include "store/files.h"
#include "store/temporary_directory.h"

namespace poolbook {
namespace {

// Key by key: RocksDB's own checkpoints need the writer's process, and would share its files and their damage.
Head copy_database(const std::filesystem::path& source, Store& copy) {
  const Store original{source, Store::Mode::read};
  const StoreReading reading = original.read();
  BulkWriter writer{copy};
  for (const Family family : all_families) {
    Scan scan = reading.scan(family, "");
    for (bool found = scan.seek(""); found; found = scan.next()) writer.next().put(family, scan.key(), scan.value());
  }
  writer.finish();
  return reading.head();
}

}  // namespace

Head back_up(const std::filesystem::path& source, const std::filesystem::path& destination,
             const std::function<bool(const std::filesystem::path&)>& is_left_out) try {
  namespace fs = std::filesystem;
  const fs::path target = (fs::weakly_canonical(fs::absolute(destination)) / "").parent_path();
  if (fs::exists(target) && !(fs::is_directory(target) && fs::is_empty(target))) {
    throw StoreError(fmt::format("{} exists and is not empty: a backup never overwrites", destination.string()));
  }
  fs::create_directories(target.parent_path());
  const TemporaryDirectory draft{target.parent_path()};
  Head head;
  {
    Store copy{draft.path(), Store::Mode::create_or_write};
    // Before the log, so that the last checkpoint among them is not ahead of it.
    for (const auto& [name, size] : file_sizes(source)) {
      if (is_left_out(source / name) || name.ends_with(".new") || fs::exists(draft.path() / name)) continue;
      fs::copy_file(source / name, draft.path() / name);
      sync_if_present(draft.path() / name);
    }
    head = copy_database(source, copy);
  }
  write_durably(draft.path() / copy_marker_file,
                fmt::format("A backup up to event {}, made at {}.\n", head.seq.value, format_time(wall_time())));
  fs::rename(draft.path(), target);
  sync_if_present(target.parent_path());
  return head;
} catch (const std::system_error& failure) {
  throw StoreError(fmt::format("cannot back up to {}: {}", destination.string(), failure.what()));
}

}  // namespace poolbook
