#include "audit/signer.h"

namespace poolbook {

Signer::Signer(const Store& /*store*/, const std::optional<std::filesystem::path>& /*key_file*/, Sink* /*writer*/) {}

}  // namespace poolbook
