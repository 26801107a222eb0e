#pragma once

// Which keys hold secrets, by default. Pure. docs/redaction.md lists the same rules for users.

#include <string_view>

#include "codec/redaction/rules.h"

namespace poolbook {

// What is known of a value and of all that is within it. Each hides more than the one before.
enum class Secrecy {
  none,
  secret_or_reference,  // Its key says "secret", which is also the word for a reference to a Secret.
  secret,               // Members that only describe it, such as its name or its lifetime, are kept.
  bootstrap_material,   // Nothing within it is kept.
};

// Returns the secrecy of the value at `path`, which is a member of a value of secrecy `outer`.
[[nodiscard]] Secrecy secrecy_at(KeyPath path, Secrecy outer);

// Returns whether a key, a variable or a flag of this name holds a secret, wherever it is.
[[nodiscard]] bool names_secret(std::string_view name);
// Returns whether the name is of a secret that people choose, and that may therefore hold spaces.
[[nodiscard]] bool names_password(std::string_view name);

// Returns whether the value at `path` is that of a label, in an object or in a selector.
[[nodiscard]] bool is_of_label(KeyPath path);

}  // namespace poolbook
