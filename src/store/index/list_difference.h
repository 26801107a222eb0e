#pragma once

// Writes a list of texts as its difference from an earlier list: the runs that the two share, and the other items.

#include <string>
#include <string_view>
#include <vector>

namespace poolbook {

// Costs one pass over each list. The difference from an empty list is the whole list.
[[nodiscard]] std::string list_difference(const std::vector<std::string>& before,
                                          const std::vector<std::string>& after);

// Returns the later list, whose items point into `difference` and where those of `before` do.
// Throws StoreError if the difference is damaged, or is not from that list.
[[nodiscard]] std::vector<std::string_view> with_list_difference(const std::vector<std::string_view>& before,
                                                                 std::string_view difference);

}  // namespace poolbook
