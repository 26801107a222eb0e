#pragma once

#include <set>
#include <stop_token>
#include <string>

#include "store/store.h"

namespace poolbook {

// Erases the events under the store's floor. That takes next to no room, and frees some for the rest of the sweep.
void erase_log_under_floor(Store& store);

// Erases everything else that lies under the store's floor: other bases, and every index entry but those with the keys
// in `keep`. Queries never look there, so the sweep can run beside them and the writer, and can be repeated. Returns
// false if it was stopped.
[[nodiscard]] bool sweep_under_floor(Store& store, const std::set<std::string, std::less<>>& keep,
                                     const std::stop_token& stop);

}  // namespace poolbook
