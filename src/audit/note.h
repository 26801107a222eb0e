#pragma once

// C2SP signed notes, and the two kinds that poolbook signs: checkpoints and statements. Pure.

#include <string>
#include <string_view>
#include <vector>

#include "audit/key.h"
#include "audit/merkle.h"
#include "codec/hashes.h"

namespace poolbook {

inline constexpr std::size_t key_id_bytes = 4;

// Text and its signatures. Parsing checks none of them.
struct Note {
  struct Signature {
    std::string name;
    std::string key_id;
    std::string bytes;

    // Returns `<name>+<id>`, as VerifierKey does.
    [[nodiscard]] std::string label() const;
  };

  std::string text;  // Ends in a newline.
  std::vector<Signature> signatures;

  // Throws InputError.
  [[nodiscard]] static Note parse(std::string_view note);
  // Throws InputError unless `text` is UTF-8, ends in a newline, and has no other control character.
  [[nodiscard]] static Note sign(std::string text, const SigningKey& key);

  [[nodiscard]] std::string string() const;
  // Returns whether a signature claims to be by `key`.
  [[nodiscard]] bool names(const VerifierKey& key) const;
  // Returns whether some signature claims to be by `key`, and all that do are valid.
  [[nodiscard]] bool is_signed_by(const VerifierKey& key) const;
};

// The text of a note that commits a log to its first events.
struct Checkpoint {
  std::string origin;
  TreeHead tree;

  // Throws InputError.
  [[nodiscard]] static Checkpoint parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

// Returns the text of a note that is not a checkpoint. Its second line is never a number, so it cannot pass for a
// checkpoint, nor one kind of statement for another. `kind` is a few words, and `body` whole lines.
[[nodiscard]] std::string statement_text(std::string_view kind, std::string_view body);
// Throws InputError unless `text` is a statement of that kind.
[[nodiscard]] std::string statement_body(std::string_view text, std::string_view kind);

[[nodiscard]] bool is_key_name(std::string_view name);

}  // namespace poolbook
