#include "replica/checkpoint_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "audit/key_change.h"
#include "store/log/tree.h"

namespace poolbook {

CheckpointCheck::CheckpointCheck(const ReadSnapshot& reading, std::optional<LastSigned> kept,
                                 const std::vector<StoredSegment>& run)
    : reading_(reading),
      kept_(std::move(kept)),
      tree_(reading.head().seq.value, frontier_at(reading, reading.head().seq.value)) {
  for (const auto& [id, segment] : run) {
    if (!segment.checkpoint.empty()) roots_[published_.emplace_back(LastSigned::parse(segment.checkpoint)).tree.size];
  }
  for (const KeyChange& change : key_changes(reading)) logged_keys_.push_back(change.key);
}

void CheckpointCheck::add(const Event& event, const Digest& leaf) {
  if (event.envelope.type == EventType::settings_key)
    logged_keys_.push_back(KeyChange::read(JsonDocument{*event.data}.root()).key);
  tree_.append(leaf);
  if (const auto wanted = roots_.find(tree_.size()); wanted != roots_.end()) wanted->second = tree_.head().root;
}

std::optional<LastSigned> CheckpointCheck::finish() {
  std::optional<LastSigned> newest;
  for (const LastSigned& checkpoint : published_) {
    const auto& [size, root] = checkpoint.tree;
    if (size < reading_.floor().seq.value) continue;  // Its events are not here, and a later one covers them.
    if (root != (size <= reading_.head().seq.value ? hash_of_range(reading_, 0, size) : roots_.at(size)))
      throw InputError(fmt::format("the checkpoint of {} events has another root than those events", size));
    // A key that has signed no event yet binds nobody.
    const bool is_bound = kept_ && kept_->tree.size != 0;
    if (is_bound && size <= kept_->tree.size) continue;
    if (is_bound && checkpoint.key != kept_->key && std::ranges::count(logged_keys_, checkpoint.key) == 0) {
      throw InputError(fmt::format("the checkpoint of {} events is signed by {}, and no event hands on to that key",
                                   size, checkpoint.key.label()));
    }
    newest = kept_ = checkpoint;
  }
  return newest;
}

}  // namespace poolbook
