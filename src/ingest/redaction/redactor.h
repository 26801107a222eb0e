#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "codec/redaction/event_redaction.h"
#include "model/submission.h"

namespace poolbook {

// How the flags change the rules that the log keeps.
struct RuleChanges {
  RedactionRules added;
  std::set<std::string> removed;  // Fields or annotations, as they were given.

  [[nodiscard]] RedactionRules applied_to(RedactionRules kept) const;
};

// Redacts by the defaults, by the rules that the log keeps, and by the changes to those. Thread-safe. It must outlive
// the writers that it is used with.
class Redactor {
 public:
  Redactor(RuleChanges changes, FingerprintSecret secret) : changes_(std::move(changes)), secret_(std::move(secret)) {}

  // Redacts every input. Throws StoreError, or InputError if too little of an event is left.
  void redact(Submission& submission, const Sink& writer);

  // Logs the changes to the rules without waiting, unless the log has them. After a failure the next call tries again.
  void keep_rules(Sink& writer);

 private:
  class RuleSet;

  const RuleChanges changes_;
  const FingerprintSecret secret_;
  std::atomic<bool> is_logging_rules_ = false;
  std::mutex mutex_;
  std::shared_ptr<RuleSet> rules_;
};

}  // namespace poolbook
