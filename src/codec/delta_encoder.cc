#include "codec/delta_encoder.h"

#include <utility>

#include "codec/difference.h"

namespace poolbook {

void DeltaEncoder::pack(Input& input) {
  const auto* version = std::get_if<Version>(&input.change);
  if (version == nullptr || version->uid.empty()) return;
  input.packed_against = std::exchange(last_by_uid_[std::hash<std::string>{}(version->uid)], input.event.data).lock();
  if (input.packed_against) input.packed = difference_between(*input.packed_against, *input.event.data);
  if (last_by_uid_.size() < tidy_at_size_) return;
  std::erase_if(last_by_uid_, [](const auto& last) { return last.second.expired(); });
  tidy_at_size_ = 2 * last_by_uid_.size();
}

}  // namespace poolbook
