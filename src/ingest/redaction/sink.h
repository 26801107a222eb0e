#pragma once

#include "ingest/redaction/rules.h"
#include "model/submission.h"

namespace poolbook {

// Stands between every source and the writer, and redacts on the source's thread.
class RedactingSink final : public Sink {
 public:
  RedactingSink(Redaction redaction, Sink& writer) : redaction_(std::move(redaction)), writer_(writer) {}

  void submit(Submission submission, std::function<void(Outcome)> done) override;
  [[nodiscard]] std::string cursor(const std::string& key) const override { return writer_.cursor(key); }

 private:
  Redaction redaction_;
  Sink& writer_;
};

}  // namespace poolbook
