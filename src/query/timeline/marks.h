#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/timeline.h"
#include "query/timeline/buckets.h"

namespace poolbook {

// Merges the marks of one kind and type that start in one bucket. The result spans them all, and otherwise is the
// first of the most severe among them.
class MarkMerger {
 public:
  explicit MarkMerger(const Buckets& buckets) : buckets_(buckets) {}

  // The marks of one kind must come in the order of their starts.
  void add(TimelineMark mark);
  // Returns the merged marks in the order of their starts.
  [[nodiscard]] std::vector<TimelineMark> finish() &&;

 private:
  Buckets buckets_;
  std::map<std::tuple<Count, TimelineMark::Kind, std::string>, TimelineMark> merged_;
};

}  // namespace poolbook
