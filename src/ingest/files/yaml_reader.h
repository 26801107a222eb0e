#pragma once

#include <memory>

#include "ingest/files/document.h"

namespace poolbook {

// Gives each YAML document as the JSON that kubectl would send for it. Empty documents are left out, and a sequence
// is given as a List. A key with two values is refused, unless it is an `apiVersion` that starts another object. Throws
// InputError.
[[nodiscard]] std::unique_ptr<DocumentReader> read_yaml(ByteWindow input);

}  // namespace poolbook
