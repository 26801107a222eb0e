#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolbook {

// The fields whose values must never reach the log.
class Redaction {
 public:
  // A field is a path such as `spec.userData` or `labels[example.com/*]`, and an annotation is a key. Both take `*`.
  // Throws InputError for one that is malformed, or that would hide which object or request an event is about.
  Redaction(const std::vector<std::string>& fields, const std::vector<std::string>& annotations);

  [[nodiscard]] bool is_empty() const { return rules_.empty(); }

  // `json` with "[redacted]" for each such value, or nothing if it holds none. A path matches at any depth, through
  // arrays, in JSON patches, and in JSON within a string, as kubectl's last-applied-configuration is.
  [[nodiscard]] std::optional<std::string> apply(std::string_view json) const;

 private:
  using Path = std::vector<std::string>;

  struct Rule {
    Path patterns;
    std::string telltale;  // Is in any text that holds the last key.
  };

  void add(const std::string& given, Path patterns);
  [[nodiscard]] bool matches(const Path& path) const;
  [[nodiscard]] bool may_hold_match(std::string_view json) const;
  [[nodiscard]] std::optional<std::string> in_value(std::string_view json, Path& path, std::size_t depth) const;
  [[nodiscard]] std::optional<std::string> in_object(std::string_view json, Path& path, std::size_t depth) const;
  [[nodiscard]] std::optional<std::string> in_array(std::string_view json, Path& path, std::size_t depth) const;
  [[nodiscard]] std::optional<std::string> in_string(std::string_view json, Path& path, std::size_t depth) const;
  [[nodiscard]] std::optional<std::string> in_member(const Path& keys, std::string_view json, Path& path,
                                                     std::size_t depth) const;

  std::vector<Rule> rules_;
};

}  // namespace poolbook
