#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "codec/redaction/redaction.h"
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

// Stands between every source and the writer, and redacts on the source's thread.
class RedactingSink final : public Sink {
 public:
  RedactingSink(Redactor& redactor, Sink& writer) : redactor_(redactor), writer_(writer) {}

  void submit(Submission submission, std::function<void(Outcome)> done) override {
    try {
      redactor_.redact(submission, writer_);
    } catch (const std::runtime_error&) {
      done(std::current_exception());
      return;
    }
    writer_.submit(std::move(submission), std::move(done));
    redactor_.keep_rules(writer_);
  }

  [[nodiscard]] std::string cursor(const std::string& key) const override { return writer_.cursor(key); }

 private:
  Redactor& redactor_;
  Sink& writer_;
};

}  // namespace poolbook
