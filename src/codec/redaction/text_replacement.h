#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace poolbook {

// Replaces known texts, however often JSON has quoted them. Each call gives nothing if it found none. Pure.
class TextReplacement {
 public:
  // Replaces `text` wherever it stands, also within base64, and however its lines are ended, indented or wrapped.
  void add_text(const std::string& text, const std::string& placeholder);
  // Replaces a whole message. A short one is likely to be part of other texts, so only a whole string counts.
  void add_value(const std::string& value, const std::string& placeholder);
  // Replaces the value of one label, and no other text that is equal to it. Only `of_label` gives these.
  void add_label(const std::string& key, const std::string& value, const std::string& placeholder);
  void add(const TextReplacement& more);

  [[nodiscard]] std::size_t size() const { return anywhere_.size() + whole_.size() + labels_.size(); }

  [[nodiscard]] std::optional<std::string> of_label(const std::string& key, const std::string& value) const;
  [[nodiscard]] std::optional<std::string> in_text(std::string_view text) const { return in_text(text, 0); }
  // Replaces the texts in the keys and the strings of `json`, which stays valid.
  [[nodiscard]] std::optional<std::string> in_json(std::string_view json) const { return in_quoted_parts(json, 0); }

 private:
  [[nodiscard]] std::optional<std::string> in_text(std::string_view text, std::size_t depth) const;
  [[nodiscard]] std::optional<std::string> in_quoted_parts(std::string_view text, std::size_t depth) const;
  [[nodiscard]] bool may_be_in(std::string_view text) const;

  std::map<std::string, std::string, std::less<>> anywhere_;
  std::map<std::string, std::string, std::less<>> whole_;
  std::map<std::pair<std::string, std::string>, std::string> labels_;
};

}  // namespace poolbook
