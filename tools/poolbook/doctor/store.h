#pragma once

// What the examinations of the store and of the bucket share.

#include "audit/signed_store.h"
#include "doctor/examinations.h"

namespace poolbook {

// What `--data` holds.
struct LocalLog {
  enum class Kind { unknown, none, own, cache };

  Kind kind = Kind::unknown;
  SignedStore opened;  // It has a store if that is `own` or a `cache`.
};

// The public half of --signing-key. `origin` names one that has no name. Throws InputError.
[[nodiscard]] std::optional<VerifierKey> given_key(const ServeFlags& flags, const std::string& origin);

// Whether the log holds what would be redacted now. It searches for a limited time.
[[nodiscard]] Diagnosis diagnose_secrets(const ServeFlags& flags, const ReadSnapshot& reading);

// For a setup that is `replicating`.
void examine_bucket(const Setup& setup, const LocalLog& local, Checkup& checkup);

}  // namespace poolbook
