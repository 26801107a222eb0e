#pragma once

#include <functional>
#include <memory>

#include "ingest/kubernetes/source.h"

namespace poolbook::kube {

struct WatchHooks {
  // This sees each submission of objects before it is made, and may add to it. The same objects can come again.
  std::function<void(std::vector<Item>&)> amend;
  // This is called when the server does not know the resource.
  std::function<void()> not_found;
};

// Records one resource of `source` for as long as the task is kept, whatever fails meanwhile. `missed_since` dates
// the gap if the resource may have existed unseen.
[[nodiscard]] Task start_watch(std::shared_ptr<Source> source, Resource resource, WatchHooks hooks = {},
                               std::optional<Timestamp> missed_since = {});

}  // namespace poolbook::kube
