#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "model/errors.h"

namespace poolbook::kube {

// Which management cluster a store records, and how much of it.
struct Identity {
  std::string uid;     // Of the namespace kube-system. Empty if that may not be read.
  std::string server;  // Its address and a digest of its certificate authority, which stand in for the uid.
  std::set<std::string> namespaces;
  std::int64_t epoch = 0;  // Goes up whenever stored positions lose their meaning.

  [[nodiscard]] static std::optional<Identity> parse(const std::string& text);  // Nothing for empty text.
  [[nodiscard]] std::string text() const;
  bool operator==(const Identity&) const = default;
};

struct OtherClusterError : InputError {
  using InputError::InputError;
};

// What to remember after reaching `found`. Throws OtherClusterError if that is another cluster, unless it has `moved`.
[[nodiscard]] Identity recognize(const std::optional<Identity>& known, Identity found, bool moved);

}  // namespace poolbook::kube
