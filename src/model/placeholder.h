#pragma once

// What the log holds in place of a value that was redacted or erased: a word in brackets, and usually a fingerprint,
// as in `[redacted]:1f0c9a:5be2d4c07a9136e8`. The first number names the key that made the fingerprint. The second is
// an HMAC of the value, so it changes when the value does, and is no help in guessing it without that key.

#include <string>
#include <string_view>

#include "model/digest.h"

namespace poolbook {

inline constexpr std::string_view redacted_word = "[redacted]";
inline constexpr std::string_view erased_word = "[erased]";

// Makes the fingerprints of one sender. Each sender has a key of its own, so that none can test a guess at another's
// value by sending the guess.
class Fingerprinter {
 public:
  Fingerprinter(std::string_view store_secret, std::string_view sender);

  // Equal values have equal fingerprints only within one `scope`.
  [[nodiscard]] std::string placeholder(std::string_view word, std::string_view scope, std::string_view value) const;

 private:
  Digest key_;
};

// Whether all of `text` is one placeholder.
[[nodiscard]] bool is_placeholder(std::string_view text);
[[nodiscard]] bool holds_placeholder(std::string_view text);

// False if two values may differ only in how they were redacted: one was and the other was not, or their fingerprints
// are of different keys.
[[nodiscard]] bool are_redacted_alike(std::string_view one, std::string_view other);

}  // namespace poolbook
