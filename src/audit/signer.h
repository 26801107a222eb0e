#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "audit/key.h"
#include "model/submission.h"
#include "store/store.h"

namespace poolbook {

// Signs the store's checkpoints, and never two that are inconsistent: it keeps each before handing it out, and signs
// only what is proved to agree with the one kept. Safe between threads and processes.
//
// The key is made on first use, unless one is given. Every call throws StoreError, naming the cause and the way on,
// if the log does not extend what was signed, the private key is not at hand, the store is a backup, or its directory
// cannot be written. In a cache of a bucket only the writer makes the key: the others learn of it from the bucket.
class Signer {
 public:
  // Throws InputError if `key_file` holds no key.
  Signer(const Store& store, const std::optional<std::filesystem::path>& key_file);

  // Prepares for the store's writer: checks that it will be able to sign, rotates to a given key that is new, and
  // starts a new log on a backup.
  void start_writing(Sink& writer) const;
  // Throws if a key was given that is of no use for this log.
  void check_given_key() const;

  // Returns the signed note for the head of `snapshot`. If that note is kept already, no key or write is needed.
  [[nodiscard]] std::string checkpoint(const ReadSnapshot& snapshot) const;
  // This is like `checkpoint`, but a backup, or a cache without the key, returns the note that it already has.
  [[nodiscard]] std::string newest_checkpoint(const ReadSnapshot& snapshot) const;

  // Returns a signed note of `statement_text(kind, body)`, which cannot pass for a checkpoint.
  [[nodiscard]] std::string sign_statement(std::string_view kind, std::string_view body) const;

  // Brings the kept checkpoint up to the log's end, if the store has a key or was given one. A cache without the key is
  // left as it is.
  void catch_up() const;
  // Throws as signing would, but signs nothing new.
  void check_ready() const;

  [[nodiscard]] VerifierKey verifier_key() const;

 private:
  const Store& store_;
  std::optional<std::string> given_key_;
};

struct Rotation {
  std::optional<std::filesystem::path> old_key_file;  // Unset if the store has it.
  std::optional<std::filesystem::path> new_key_file;  // Unset to make one in the store.
  bool new_log = false;  // Takes a new origin too. It needs neither the old key, nor a log that extends what it signed.
};

// Changes the store's key, logs that, and returns the new one. Throws as a Signer does.
VerifierKey rotate_key(const Store& store, Sink& writer, const Rotation& rotation);

}  // namespace poolbook
