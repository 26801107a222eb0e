#pragma once

// YAML is read with libyaml, of which Kubernetes' own parser is a port. This header is for small files of credentials;
// ingest/files/yaml_reader.h streams Kubernetes objects.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/errors.h"

namespace poolbook {

// One node of a YAML document. A scalar keeps the text that was written, so the token `0123` is not read as a number.
struct YamlNode {
  enum class Kind { null, scalar, sequence, mapping };

  Kind kind = Kind::null;
  std::size_t line = 1;
  std::string text;
  // A sequence's items, or a mapping's keys and values in turn. An alias shares the node of its anchor.
  std::vector<std::shared_ptr<const YamlNode>> children;

  // Returns the first value under `key`, or a null node if this is not a mapping that has the key.
  [[nodiscard]] const YamlNode& operator[](std::string_view key) const;
};

// A fault at one line of a YAML text. Its message never quotes the text.
struct YamlError : InputError {
  YamlError(std::size_t at_line, const std::string& message) : InputError(message), line(at_line) {}
  std::size_t line;
};

struct YamlDocument {
  YamlNode root;
  bool is_followed = false;  // The text goes on after this document.
};

// Reads the first document of `text`. Throws YamlError.
[[nodiscard]] YamlDocument parse_yaml(std::string_view text);

// Returns the JSON of an unquoted scalar that Kubernetes reads as null, a boolean or a number, by YAML 1.1: `yes` is
// true and `010` is 8. Returns nothing for a scalar that it reads as a string, which includes dates and times.
[[nodiscard]] std::optional<std::string> typed_yaml_scalar(std::string_view text);

}  // namespace poolbook
