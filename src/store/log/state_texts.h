#pragma once

// Replaces texts in what the rules know, for an erasure. Pure.

#include <string>

#include "codec/redaction/text_replacement.h"
#include "model/facts.h"

namespace poolbook {

[[nodiscard]] Facts with_texts_replaced(Facts facts, const TextReplacement& replacement);

// Takes and returns a scope as encode_scope writes it. A scope that holds none of the texts keeps its exact bytes.
// Throws StoreError if it is damaged.
[[nodiscard]] std::string scope_with_texts_replaced(const std::string& bytes, const TextReplacement& replacement);

}  // namespace poolbook
