#pragma once

#include <fmt/core.h>

#include <string_view>

#include "model/errors.h"

namespace poolbook {

// For a duration that says how long data is kept, where `6m` is as likely to mean months as minutes. Beside hours or
// seconds, as in `1h30m`, it is plain. Throws InputError, naming `what`.
inline void refuse_ambiguous_months(std::string_view what, std::string_view duration) {
  if (duration.find('m') == duration.npos || duration.find_first_of("hs") != duration.npos) return;
  throw InputError(fmt::format(
      "{} '{}' is ambiguous, as 'm' could be minutes or months: give days, as in 180d, or minutes as in 0h30m", what,
      duration));
}

}  // namespace poolbook
