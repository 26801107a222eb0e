#include "store/log/erasure_state.h"

#include <array>

#include "store/keys.h"

namespace poolbook {
namespace {

const char* key_of_step(ErasureStep step) {
  static constexpr std::array keys{"erasure logged", "erasure rewritten", "erasure applied", "erasure purged"};
  return keys.at(static_cast<std::size_t>(step));
}

constexpr const char* unfinished_erasure_key = "erasure unfinished";

Sequence seq_in_cursor(const ReadSnapshot& snapshot, std::string_view key) {
  const std::string value = snapshot.cursor(key);
  return value.size() == number_bytes ? sequence_in(value) : Sequence{};
}

}  // namespace

Sequence last_erasure(const ReadSnapshot& snapshot, ErasureStep step) {
  return seq_in_cursor(snapshot, key_of_step(step));
}

Sequence unfinished_erasure(const ReadSnapshot& snapshot) {
  const Sequence earlier = seq_in_cursor(snapshot, unfinished_erasure_key);
  if (earlier != Sequence{} || !is_erasure_due(snapshot, ErasureStep::rewritten)) return earlier;
  return last_erasure(snapshot, ErasureStep::logged);
}

Cursor unfinished_erasure_cursor(Sequence erasure) { return {unfinished_erasure_key, Key{}.add(erasure).string()}; }

Cursor erasure_cursor(ErasureStep step, Sequence erasure) { return {key_of_step(step), Key{}.add(erasure).string()}; }

bool is_erasure_due(const ReadSnapshot& snapshot, ErasureStep step) {
  const auto before = static_cast<ErasureStep>(static_cast<int>(step) - 1);
  return step != ErasureStep::logged && last_erasure(snapshot, before) > last_erasure(snapshot, step);
}

bool is_local_erasure_cursor(std::string_view key) {
  return key == key_of_step(ErasureStep::applied) || key == key_of_step(ErasureStep::purged);
}

}  // namespace poolbook
