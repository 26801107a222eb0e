#include "store/log/erasure_state.h"

#include <array>

#include "store/keys.h"

namespace poolbook {
namespace {

std::string_view key_of_step(ErasureStep step) {
  static constexpr std::array keys{"erasure logged", "erasure rewritten", "erasure applied", "erasure purged"};
  return keys.at(static_cast<std::size_t>(step));
}

constexpr std::string_view unfinished_erasure_key = "erasure unfinished";

Sequence seq_in_cursor(const ReadSnapshot& reading, std::string_view key) {
  const std::string value = reading.cursor(key);
  return value.size() == number_bytes ? sequence_in(value) : Sequence{};
}

}  // namespace

Sequence last_erasure(const ReadSnapshot& reading, ErasureStep step) {
  return seq_in_cursor(reading, key_of_step(step));
}

Sequence unfinished_erasure(const ReadSnapshot& reading) {
  const Sequence earlier = seq_in_cursor(reading, unfinished_erasure_key);
  if (earlier != Sequence{} || !is_erasure_due(reading, ErasureStep::rewritten)) return earlier;
  return last_erasure(reading, ErasureStep::logged);
}

Cursor unfinished_erasure_cursor(Sequence erasure) {
  return {std::string{unfinished_erasure_key}, Key{}.add(erasure).string()};
}

Cursor erasure_cursor(ErasureStep step, Sequence erasure) {
  return {std::string{key_of_step(step)}, Key{}.add(erasure).string()};
}

bool is_erasure_due(const ReadSnapshot& reading, ErasureStep step) {
  const auto before = static_cast<ErasureStep>(static_cast<int>(step) - 1);
  return step != ErasureStep::logged && last_erasure(reading, before) > last_erasure(reading, step);
}

bool is_local_erasure_cursor(std::string_view key) {
  return key == key_of_step(ErasureStep::applied) || key == key_of_step(ErasureStep::purged);
}

}  // namespace poolbook
