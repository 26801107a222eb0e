#pragma once

#include <cstddef>
#include <string>

namespace poolbook {

// A text, written down against an earlier one. codec/difference.h makes it.
struct Difference {
  std::string bytes;
  std::size_t shared_end = 0;  // The bytes at the end of the earlier text that it leaves out, as they are the same.
  bool is_patch = false;       // It overwrites a few bytes of the earlier text.
};

}  // namespace poolbook
