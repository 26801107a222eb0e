// What an auditor is handed: keys, signed notes, and changes of key.

#include "audit/key_change.h"
#include "fuzz/target.h"

namespace poolbook::fuzz {
namespace {

// Its secret is 32 zeros.
const SigningKey& test_key() {
  static const SigningKey key =
      SigningKey::parse("PRIVATE+KEY+example.com/log+1dde4531+AQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA", "");
  return key;
}

bool fuzz_key(std::string_view text) {
  if (text.starts_with("PRIVATE")) {
    const SigningKey key = SigningKey::parse(text, "unnamed");
    require(!text.starts_with("PRIVATE+KEY+") || key.secret_text() == text, "a signing key has one spelling");
  } else {
    require(VerifierKey::parse(text).text() == text, "a verifier key has one spelling");
  }
  return true;
}

Seeds key_seeds() { return {test_key().secret_text(), test_key().verifier().text()}; }

std::string signed_text() { return Checkpoint{"example.com/log", {.size = 42, .root = hash_leaf("")}}.text(); }

bool fuzz_note(std::string_view text) {
  const Note note = Note::parse(text);
  require(note.string() == text, "a note has one spelling");
  require(!note.is_signed_by(test_key().verifier()) || note.text == signed_text(), "only what was signed verifies");
  require(note.text.starts_with(Checkpoint::parse(note.text).text()), "a checkpoint has one spelling");
  return true;
}

Seeds note_seeds() {
  const std::string note = Note::sign(signed_text(), test_key()).string();
  return {note, note + "— witness AAAAAAAA\n"};
}

bool fuzz_key_change(std::string_view text) {
  const KeyChange change = KeyChange::read(JsonDocument{text}.root());
  require(!change.is_endorsed() || change.key == test_key().verifier(), "only the key that was named is endorsed");
  const std::string written = to_json(change);
  surely("a change of key reads back", [&] {
    require(to_json(KeyChange::read(JsonDocument{written}.root())) == written, "a change of key reads back the same");
  });
  return true;
}

Seeds key_change_seeds() { return {to_json(KeyChange::rotation(test_key(), test_key().verifier()))}; }

}  // namespace

std::vector<Target> signing_targets() {
  return {
      {"key", fuzz_key, key_seeds}, {"note", fuzz_note, note_seeds}, {"key_change", fuzz_key_change, key_change_seeds}};
}

}  // namespace poolbook::fuzz
