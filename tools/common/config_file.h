#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace poolbook {

// What a key of a configuration file takes. `pairs` is a list of KEY=VALUE, which may also be written as a mapping.
enum class ConfigShape { toggle, single, list, pairs };

// Each key's values as a command line would give them: `true` for a toggle that is on, and none for one that is off.
// Throws UsageError, naming the file and the key, also for a key that is not in `shapes`.
[[nodiscard]] std::map<std::string, std::vector<std::string>> read_config(
    const std::string& path, const std::map<std::string, ConfigShape, std::less<>>& shapes);

}  // namespace poolbook
