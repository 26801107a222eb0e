#include "files.h"

#include <fmt/core.h>

#include <algorithm>

#include "bundle.h"
#include "ingest/files/import.h"
#include "model/errors.h"
#include "recorder/writer.h"
#include "store/temporary_directory.h"

namespace poolbook {

Replay replay_files(const std::vector<std::string>& paths, ReplayRequest request) {
  if (std::ranges::any_of(paths, is_bundle)) {
    if (paths.size() > 1) throw InputError("a bundle is replayed alone: give no other file with it");
    return replay_bundle(paths.front(), std::move(request));
  }
  const TemporaryDirectory directory;
  Store store{directory.path(), Store::Mode::create_or_write};
  Writer writer{store, {}};
  std::map<Sequence, Event> derived;
  Sequence first{UINT64_MAX};
  const auto keep_derived = [&](const Event& event) {
    first = std::min(first, event.envelope.seq);
    if (!request.record) request.record.emplace();
    if (class_of(event.envelope.type) == EventClass::derived) derived.emplace(event.envelope.seq, event);
  };
  import_files(paths, {.trusted = true, .on_export_line = keep_derived}, writer);
  if (request.record && first.value > 1) {
    throw InputError(fmt::format(
        "the export starts at event {}, as its store was pruned or it was filtered, and so lacks the state at "
        "its start. Replay a bundle, which holds that: poolbook export --format bundle",
        first.value));
  }
  for (auto& [seq, event] : derived) request.record->push_back(std::move(event));
  return replay(store.read(), std::move(request));
}

}  // namespace poolbook
