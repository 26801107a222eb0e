#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/command_line.h"
#include "ingest/kubernetes/watcher.h"

namespace poolbook {

// The flags that say what to watch.
class WatchFlags {
 public:
  void add_to(Command& command);
  // Throws InputError.
  [[nodiscard]] WatchOptions options() const;

 private:
  WatchOptions options_;
  std::optional<std::string> cluster_;
  std::vector<std::string> workload_kubeconfigs_;
  std::vector<std::string> namespaces_;
  std::string watch_timeout_ = format_duration(options_.watch_timeout);
  std::string discovery_interval_ = format_duration(options_.discovery_interval);
};

}  // namespace poolbook
