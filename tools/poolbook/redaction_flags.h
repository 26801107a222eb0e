#pragma once

#include <string>
#include <vector>

#include "common/command_line.h"
#include "ingest/redaction/redactor.h"

namespace poolbook {

// The flags that say what must not be logged, beside the secrets that never are.
class RedactionFlags {
 public:
  void add_to(Command& command) {
    command.flag("--redact-field", "PATH", fields_,
                 "Never log this field's value, such as spec.owner. The log keeps the rule");
    command.flag("--redact-annotation", "KEY", annotations_, "Likewise for an annotation; * matches any text");
    command.flag("--stop-redacting", "RULE", removed_, "Remove a path or a key from the rules that the log keeps");
  }

  [[nodiscard]] bool are_given() const { return !fields_.empty() || !annotations_.empty() || !removed_.empty(); }

  // Throws UsageError.
  [[nodiscard]] RuleChanges changes() const {
    RuleChanges changes{.added = {{fields_.begin(), fields_.end()}, {annotations_.begin(), annotations_.end()}},
                        .removed = {removed_.begin(), removed_.end()}};
    check_flags([&] { (void)PathPatterns{changes.added}; });
    for (const std::string& rule : removed_) {
      if (changes.added.fields.contains(rule) || changes.added.annotations.contains(rule))
        throw UsageError("'" + rule + "' is given both to redact and to --stop-redacting");
    }
    return changes;
  }

 private:
  std::vector<std::string> fields_;
  std::vector<std::string> annotations_;
  std::vector<std::string> removed_;
};

}  // namespace poolbook
