#pragma once

#include <set>
#include <string>
#include <vector>

#include "ingest/files/entry.h"

namespace poolbook {

// Notices what an import stores although the user may not have meant it. Says each thing once.
class Warnings {
 public:
  // Keeps a reference to `context`.
  explicit Warnings(const ReadContext& context) : context_(context) {}

  [[nodiscard]] std::vector<std::string> about(const Entry& entry);

 private:
  const ReadContext& context_;
  bool told_of_no_time_ = false;
  std::set<ObjectId> flawed_;
};

}  // namespace poolbook
