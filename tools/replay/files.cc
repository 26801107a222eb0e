#include "files.h"

#include "ingest/files/import.h"
#include "service/writer.h"
#include "store/temporary_directory.h"

namespace poolbook {

Replay replay_files(const std::vector<std::string>& paths, ReplayRequest request) {
  const TemporaryDirectory directory;
  Store store{directory.path(), Store::Mode::create_or_write};
  Writer writer{store, {}};
  std::map<Sequence, Event> derived;
  const auto keep_derived = [&](const Event& event) {
    if (!request.record) request.record.emplace();
    if (class_of(event.envelope.type) == EventClass::derived) derived.emplace(event.envelope.seq, event);
  };
  import_files(paths, {.trusted = true, .on_export_line = keep_derived}, writer);
  for (auto& [seq, event] : derived) request.record->push_back(std::move(event));
  return replay(store.read(), std::move(request));
}

}  // namespace poolbook
