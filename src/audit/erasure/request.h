#pragma once

#include <optional>
#include <string>

#include "codec/json.h"
#include "codec/json_writer.h"
#include "codec/redaction/rules.h"

namespace poolbook {

// What is to be erased from a log, and why. Exactly one of `text`, `field`, `annotation` and `redacted` says what.
struct ErasureRequest {
  std::string reason;
  std::optional<std::string> text;
  std::optional<std::string> field;
  std::optional<std::string> annotation;
  bool redacted = false;  // All that would be redacted if it came now.
  bool dry_run = false;

  // Reads the body of a request. Throws InputError, as `check` does.
  [[nodiscard]] static ErasureRequest read(Json body);
  // Throws InputError for a request that is not valid. The message never quotes the text to erase.
  void check() const;
  // Returns the field or the annotation as a rule of redaction.
  [[nodiscard]] RedactionRules rules() const;
};

// Writes the request in the form that `read` takes.
void write_json(JsonWriter& json, const ErasureRequest& request);

}  // namespace poolbook
