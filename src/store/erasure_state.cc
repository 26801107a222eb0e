#include "store/erasure_state.h"

#include <array>

#include "store/keys.h"

namespace poolbook {
namespace {

std::string_view key_of_step(ErasureStep step) {
  static constexpr std::array keys{"erasure logged", "erasure rewritten", "erasure applied", "erasure purged"};
  return keys.at(static_cast<std::size_t>(step));
}

}  // namespace

Sequence last_erasure(const StoreReading& reading, ErasureStep step) {
  const std::string value = reading.cursor(key_of_step(step));
  return value.size() == number_bytes ? sequence_in(value) : Sequence{};
}

Cursor erasure_cursor(ErasureStep step, Sequence erasure) {
  return {std::string{key_of_step(step)}, Key{}.add(erasure).string()};
}

bool is_erasure_due(const StoreReading& reading, ErasureStep step) {
  const auto before = static_cast<ErasureStep>(static_cast<int>(step) - 1);
  return step != ErasureStep::logged && last_erasure(reading, before) > last_erasure(reading, step);
}

bool is_local_erasure_cursor(std::string_view key) {
  return key == key_of_step(ErasureStep::applied) || key == key_of_step(ErasureStep::purged);
}

}  // namespace poolbook
