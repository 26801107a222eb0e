#pragma once

// Finds the smallest parts in which two values of a field differ. Pure.

#include <string>
#include <string_view>
#include <vector>

#include "codec/json.h"

namespace poolbook {

struct ValueDifference {
  // A JSON Pointer, in which an entry of a list goes by its name: `/spec/files/[motd]/content`.
  std::string path;
  std::string before;  // These are JSON, or empty for what is absent.
  std::string after;
  bool is_of_entry = false;  // A whole entry was added or removed.
  bool is_of_order = false;  // The values are the names of the list's entries.
};

// Returns the step of a path that leads to this entry of a list, or an empty text if the entry has no name.
[[nodiscard]] std::string entry_token(Json entry);

// A list whose entries do not all have names of their own is one value. What only a program's way of writing changes
// is no difference: an empty text or list is as good as none, and `5m` is `5m0s`.
[[nodiscard]] std::vector<ValueDifference> value_differences(Json before, Json after, const std::string& path);

}  // namespace poolbook
