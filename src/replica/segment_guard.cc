#include "replica/segment_guard.h"

#include <algorithm>
#include <utility>

namespace poolbook {

SegmentGuard::Step SegmentGuard::begin(std::uint64_t number) const {
  return number <= last_merged_ ? Step::merged_object_counts : Step::ask_own_object;
}

SegmentGuard::Step SegmentGuard::on_token(std::uint64_t number, const std::string& token) const {
  return token_ == token ? decide(number) : Step::look_up_merged;
}

SegmentGuard::Step SegmentGuard::on_looked_up(std::uint64_t number, std::string token) {
  token_ = std::move(token);
  return decide(number);
}

void SegmentGuard::note_merged(std::uint64_t last) { last_merged_ = std::max(last_merged_, last); }

SegmentGuard::Step SegmentGuard::decide(std::uint64_t number) const {
  return number <= last_merged_ ? Step::merged_object_counts : Step::own_object_counts;
}

}  // namespace poolbook
