#pragma once

#include "audit/verify.h"

namespace poolbook {

// Its first `add` throws InputError for a header that cannot be read.
[[nodiscard]] std::unique_ptr<FileVerifier> bundle_verifier(const Anchors& anchors);

}  // namespace poolbook
