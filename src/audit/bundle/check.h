#pragma once

#include "audit/verify.h"

namespace poolbook {

// Returns a verifier of bundles, whose first `add` throws InputError for a header that cannot be read.
[[nodiscard]] std::unique_ptr<FileVerifier> bundle_verifier(const TrustAnchors& anchors);

}  // namespace poolbook
