#pragma once

#include <set>
#include <string>
#include <vector>

#include "ingest/files/entry.h"

namespace poolbook {

// Notices what an import stores although the user may not have meant it. Says each thing once.
class Warnings {
 public:
  // Keeps a reference to `reading`.
  explicit Warnings(const Reading& reading) : reading_(reading) {}

  [[nodiscard]] std::vector<std::string> about(const Entry& entry);

 private:
  const Reading& reading_;
  bool told_of_no_time_ = false;
  std::set<ObjectId> flawed_;
};

}  // namespace poolbook
