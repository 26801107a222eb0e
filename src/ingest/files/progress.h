#pragma once

#include <chrono>

#include "ingest/files/merge.h"

namespace poolbook {

// One line on standard error that says how far an import is, if that is a terminal. It is erased at the end.
class ImportProgress {
 public:
  ImportProgress();
  ~ImportProgress() { erase(); }
  ImportProgress(const ImportProgress&) = delete;
  ImportProgress& operator=(const ImportProgress&) = delete;

  // Updates the line. It is cheap enough to call for every entry.
  void show(const Merge& merge, const Receipt& receipt);
  void erase();

 private:
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace poolbook
