#include "audit/key_change.h"

#include "codec/inputs.h"
#include "store/store.h"

namespace poolbook {
namespace {

constexpr const char* key_changes_cursor = "key changes";

std::string endorsement_of(const VerifierKey& key) { return statement_text("next key", key.text() + '\n'); }

std::optional<Note> note_in(Json json) { return json ? std::optional{Note::parse(json.text())} : std::nullopt; }

}  // namespace

KeyChange KeyChange::rotation(const SigningKey& from, const VerifierKey& to) {
  return {.key = to,
          .previous = from.verifier(),
          .reason = "the key was rotated",
          .endorsement = Note::sign(endorsement_of(to), from)};
}

KeyChange KeyChange::read(Json json) {
  const Json previous = json["previousKey"];
  return {.key = VerifierKey::parse(json["key"].text()),
          .previous = previous ? std::optional{VerifierKey::parse(previous.text())} : std::nullopt,
          .reason = json["reason"].string(),
          .endorsement = note_in(json["endorsement"]),
          .abandoned = note_in(json["abandonedCheckpoint"])};
}

bool KeyChange::is_endorsed() const {
  return previous && endorsement && previous->name() == key.name() && endorsement->text == endorsement_of(key) &&
         endorsement->is_signed_by(*previous);
}

void write_json(JsonWriter& json, const KeyChange& change) {
  json.object([&] {
    json.member("key", change.key.text()).member_or_null("previousKey", change.previous ? change.previous->text() : "");
    json.member("newLog", change.starts_new_log()).member("reason", change.reason);
    if (change.endorsement) json.member("endorsement", change.endorsement->string());
    if (change.abandoned) json.member("abandonedCheckpoint", change.abandoned->string());
  });
}

std::vector<KeyChange> key_changes(const ReadSnapshot& snapshot) {
  const std::string stored = snapshot.cursor(key_changes_cursor);
  const JsonDocument list{stored.empty() ? "[]" : stored};
  std::vector<KeyChange> changes;
  for (const Json change : list.root().items()) changes.push_back(KeyChange::read(change));
  return changes;
}

Submission submission_of(const KeyChange& change, const ReadSnapshot& snapshot) {
  std::vector<KeyChange> changes = key_changes(snapshot);
  changes.push_back(change);
  return {.items = {own_input(EventType::settings_key, to_json(change)), Cursor{key_changes_cursor, to_json(changes)}}};
}

}  // namespace poolbook
