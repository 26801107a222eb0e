#pragma once

// Each pool's sheet (see projections/pool_sheet.h) after every event that changed it, so that asking for a pool at
// any time is two reads. A sheet is stored whole now and then, and else as a difference from the last whole one.

#include <string>
#include <unordered_map>
#include <vector>

#include "model/state.h"
#include "store/store.h"

namespace poolbook {

class SheetWriter {
 public:
  // An empty sheet says that there is none from here on.
  void write(Batch& batch, const QualifiedName& pool, Sequence seq, Sheet sheet);

 private:
  struct Written {
    Sequence whole_at;
    std::string whole;
    Sheet last;
    std::vector<std::string> messages;  // Of the entries of `last`.
  };

  // Makes `sheet` the last one. Returns whether it differs.
  static bool follow(Written& written, Sheet sheet);

  std::unordered_map<std::string, Written> by_prefix_;
};

// As it was after the event `seq`. Empty if there was none, or it has been pruned.
[[nodiscard]] Sheet read_sheet(const ReadSnapshot& snapshot, const QualifiedName& pool, Sequence seq);

}  // namespace poolbook
