#pragma once

// Whose signatures count. Pure.

#include <optional>
#include <string>
#include <vector>

#include "audit/key_change.h"
#include "audit/report.h"

namespace poolbook {

// A signed checkpoint, as yet unchecked.
struct Claim {
  std::string name;  // For messages: `the checkpoint given`.
  Note note;
  Checkpoint checkpoint;

  // Throws InputError unless `note` is a checkpoint.
  [[nodiscard]] static Claim of(std::string name, Note note);
};

// The keys that were given to trust, and those that they hand on to. Trust never flows back to an older key, which may
// have been rotated because it was stolen.
class Trust {
 public:
  explicit Trust(const std::vector<VerifierKey>& given);

  [[nodiscard]] bool has_keys() const { return has_keys_; }

  // Adds a key that the verified data names. Its signatures can be found wrong, but they prove nothing.
  void know(const VerifierKey& key);
  // Takes in the change that event `seq` logged. Call it in the order of the log. Without a seq, the old key is not
  // retired.
  void follow(const KeyChange& change, std::optional<Sequence> seq, Report& report);

  // Returns the trusted key that signed `note`, which speaks for the log up to event `size`. If there is none though
  // keys were given, or a signature is wrong, that is reported as damage to `name`.
  std::optional<VerifierKey> trusted_signer(const Note& note, std::uint64_t size, std::string_view name,
                                            Report& report) const;
  // This one also requires that the key has the name of the checkpoint's origin.
  std::optional<VerifierKey> trusted_signer(const Claim& claim, Report& report) const;

 private:
  struct Known {
    VerifierKey key;
    bool trusted = false;
    std::optional<Sequence> retired;  // The event by which it handed on.
  };

  Known& entry_for(const VerifierKey& key);

  std::vector<Known> known_;
  bool has_keys_;
};

}  // namespace poolbook
