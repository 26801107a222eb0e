#pragma once

#include "ingest/kubernetes/watcher.h"

namespace CLI {
class App;
}

namespace poolbook {

// Adds the flags that say what to watch. Parsing fills `options`, which must outlive `command`.
void add_watch_flags(CLI::App& command, WatchOptions& options);

}  // namespace poolbook
