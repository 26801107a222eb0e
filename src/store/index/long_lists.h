#pragma once

// Some entries have lists that grow with a pool: the IDs of a Pool, an InfraPool or a CloudGroup, and a Pool's Node
// references. Indexes store these apart from the rest of the entry, so that one more ID does not store them all again.

#include <string>
#include <string_view>
#include <vector>

#include "model/state.h"

namespace poolbook {

[[nodiscard]] bool has_long_lists(std::size_t table);

// Empties the entry's long lists, and returns their items as one list of texts.
std::vector<std::string> take_long_lists(StateEntry& entry);
// The reverse of take_long_lists.
void restore_long_lists(StateEntry& entry, const std::vector<std::string_view>& items);

}  // namespace poolbook
