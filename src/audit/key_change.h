#pragma once

#include <optional>
#include <string>
#include <vector>

#include "audit/note.h"
#include "codec/json.h"
#include "codec/json_writer.h"
#include "model/submission.h"

namespace poolbook {

// The data of a `settings.key` event: from that event on, `key` signs.
struct KeyChange {
  VerifierKey key;
  std::optional<VerifierKey> previous;  // Unset if it is not known.
  std::string reason;
  // The previous key's signature of the new one. A new log has none: whoever trusted the old must be told of the break.
  std::optional<Note> endorsement;
  std::optional<Note> abandoned;  // For a new log, the last checkpoint known of the old.

  [[nodiscard]] static KeyChange rotation(const SigningKey& from, const VerifierKey& to);
  // Throws InputError.
  [[nodiscard]] static KeyChange read(Json json);

  [[nodiscard]] bool starts_new_log() const { return !endorsement; }
  // Returns whether `previous` did sign for `key`. That holds or fails wherever the change was found.
  [[nodiscard]] bool is_endorsed() const;
};

void write_json(JsonWriter& json, const KeyChange& change);

// Returns every change of the store's key, oldest first. They are kept beside the log too, so this neither scans it nor
// misses those that were pruned.
[[nodiscard]] std::vector<KeyChange> key_changes(const ReadSnapshot& snapshot);

// Returns the submission that logs `change`, after the changes that `snapshot` has.
[[nodiscard]] Submission submission_of(const KeyChange& change, const ReadSnapshot& snapshot);

}  // namespace poolbook
