#include "query/timeline/marks.h"

#include <algorithm>

namespace poolbook {

void MarkMerger::add(TimelineMark mark) {
  const auto [slot, is_first] = merged_.try_emplace({buckets_.index_of(mark.from), mark.kind, mark.type});
  TimelineMark& merged = slot->second;
  if (is_first || mark.severity > merged.severity) std::swap(merged, mark);
  if (is_first) return;
  merged.count += mark.count;
  merged.from = std::min(merged.from, mark.from);
  merged.open = merged.open || mark.open;
  merged.to = merged.open ? std::nullopt : std::max(merged.to, mark.to);
}

std::vector<TimelineMark> MarkMerger::finish() && {
  std::vector<TimelineMark> marks;
  marks.reserve(merged_.size());
  for (auto& [place, mark] : merged_) marks.push_back(std::move(mark));
  std::ranges::stable_sort(marks, {}, &TimelineMark::from);
  return marks;
}

}  // namespace poolbook
