#pragma once

#include <set>
#include <stop_token>
#include <string>

#include "store/store.h"

namespace poolbook {

// Erases what lies under the store's floor: the log, other bases, and every index entry but those with the keys in
// `keep`. Queries never look there, so it can run beside them and the writer, and be run again. Returns false if it
// was stopped.
[[nodiscard]] bool sweep_under_floor(Store& store, const std::set<std::string, std::less<>>& keep,
                                     const std::stop_token& stop);

}  // namespace poolbook
