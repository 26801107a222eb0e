#pragma once

#include <string>
#include <vector>

#include "common/command_line.h"
#include "ingest/redaction/rules.h"

namespace poolbook {

// The flags that say what must not be logged.
class RedactionFlags {
 public:
  void add_to(Command& command) {
    command.flag("--redact-field", "PATH", fields_, "Never log this field's value, such as spec.userData");
    command.flag("--redact-annotation", "KEY", annotations_, "Never log this annotation's value; * matches any text");
  }

  // Throws UsageError.
  [[nodiscard]] Redaction rules() const {
    std::optional<Redaction> rules;
    check_flags([&] { rules.emplace(fields_, annotations_); });
    return std::move(*rules);
  }

 private:
  std::vector<std::string> fields_;
  std::vector<std::string> annotations_;
};

}  // namespace poolbook
