#include "ingest/files/faults.h"

#include <fmt/core.h>

#include "model/submission.h"

namespace poolbook {

void rethrow_with(std::string_view before, std::string_view after) {
  const auto message = [&](const InputError& fault) { return fmt::format("{}{}{}", before, fault.what(), after); };
  try {
    throw;
  } catch (const LimitError& fault) {
    throw LimitError(message(fault));
  } catch (const AllLateError& fault) {
    throw AllLateError(message(fault));
  } catch (const UnknownFormatError& fault) {
    throw UnknownFormatError(message(fault));
  } catch (const InputError& fault) {
    throw InputError(message(fault));
  }
}

}  // namespace poolbook
