#pragma once

#include <string_view>

#include "codec/json.h"
#include "model/change.h"

namespace poolbook {

// Reads a Kubernetes object of either API version. Throws InputError only if it does not say which object it is;
// any other fault is reported in the result's `flaw`.
[[nodiscard]] Version decode_object(Json object, std::string_view source, bool deleted);

}  // namespace poolbook
