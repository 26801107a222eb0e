#pragma once

// A user's own rules for what must never be logged. The log keeps them, so that a writer which is started without
// them still applies them.

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "codec/json_writer.h"
#include "model/submission.h"

namespace poolbook {

// The keys on the way to a value. An array's items have the path of the array.
using KeyPath = std::span<const std::string_view>;

// Returns the path as `spec.files.content` or `labels[example.com/owner]`.
[[nodiscard]] std::string text_of(KeyPath path);

// The rules as they are given and logged. A field is a path such as `spec.userData` or `labels[example.com/*]`, and
// an annotation is a key. Both take `*`.
struct RedactionRules {
  std::set<std::string> fields;
  std::set<std::string> annotations;

  [[nodiscard]] bool empty() const { return fields.empty() && annotations.empty(); }
  void add(const RedactionRules& more);
  friend bool operator==(const RedactionRules&, const RedactionRules&) = default;
};

void write_json(JsonWriter& json, const RedactionRules& rules);

inline constexpr std::string_view redaction_cursor = "redaction rules";

// Reads the rules from the value of `redaction_cursor`.
[[nodiscard]] RedactionRules kept_rules(std::string_view cursor);

// Returns the `settings.redaction` event and the cursor that make `rules` the log's.
[[nodiscard]] std::vector<Item> items_keeping(const RedactionRules& rules);

// RedactionRules in a form that is ready to be matched.
class PathPatterns {
 public:
  PathPatterns() = default;
  // Throws InputError for a rule that is malformed, or that would hide which object or request an event is about.
  explicit PathPatterns(const RedactionRules& rules);

  [[nodiscard]] bool empty() const { return patterns_.empty(); }
  // Returns whether a rule matches the end of `path`.
  [[nodiscard]] bool match(KeyPath path) const;
  // Returns whether a rule could match a path that ends with `key`.
  [[nodiscard]] bool may_end_with(std::string_view key) const;

 private:
  void add(const std::string& given, std::vector<std::string> pattern);

  std::vector<std::vector<std::string>> patterns_;
};

}  // namespace poolbook
