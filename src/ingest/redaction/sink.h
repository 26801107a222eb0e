#pragma once

#include "ingest/redaction/redactor.h"
#include "model/submission.h"

namespace poolbook {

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
